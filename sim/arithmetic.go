package sim

import "github.com/kbot-replay/kbot-replay/fixed"

// This file has arithmetic for values that a mod may make as large as it likes. All of it saturates.

func wide(whole int32) fixed.Wide { return fixed.Wide(whole) * fixed.One }

func sum(a, b fixed.Num) fixed.Num { return (fixed.Wide(a) + fixed.Wide(b)).Narrow() }

func times(amount fixed.Wide, factor fixed.Num) fixed.Wide {
	return portion(amount, int64(factor), fixed.One)
}

// portion returns amount × part ÷ whole.
func portion(amount fixed.Wide, part, whole int64) fixed.Wide {
	return fixed.Wide(fixed.MulDiv(int64(amount), part, whole))
}

func squareRoot(n fixed.Wide) fixed.Num {
	return fixed.Num(fixed.Sqrt(uint64(n.Narrow()) << fractionBits))
}

// otherLeg returns the third side of a right triangle, or 0 if there is none.
func otherLeg(hypotenuse, leg fixed.Num) fixed.Num {
	return fixed.Num(fixed.Sqrt(uint64(max(int64(hypotenuse)*int64(hypotenuse)-int64(leg)*int64(leg), 0))))
}
