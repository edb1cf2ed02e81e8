package lua

func (m *Machine) openTable() {
	m.Globals.Set("table", m.Define(m.NewTable(), []Member{
		{"concat", tableConcat},
		{"foreach", tableForeach},
		{"foreachi", tableForeachi},
		{"getn", func(c *Call) []Value { return Return(float64(c.Table(1).length())) }},
		{"insert", tableInsert},
		{"maxn", tableMaxn},
		{"remove", tableRemove},
		{"setn", tableSetn},
		{"sort", tableSort},
	}))
}

func tableConcat(c *Call) []Value {
	separator, t := c.TextOr(2, ""), c.Table(1)
	from, to := c.shortOr(3, 1), c.shortOr(4, t.length())
	var joined []byte
	for i := from; i <= to; i++ {
		text, ok := c.toString(t.item(i))
		if !ok {
			c.Raise("invalid value (%s) at index %d in table for 'concat'", TypeOf(t.item(i)), i)
		}
		joined = c.write(joined, text)
		if i < to {
			joined = c.write(joined, separator)
		}
	}
	return Return(c.Made(string(joined)))
}

func tableForeach(c *Call) []Value {
	t, visit := c.Table(1), c.callback(2)
	for key, value := range t.All() {
		if result := c.first(visit, key, value); result != nil {
			return Return(result)
		}
	}
	return nil
}

func tableForeachi(c *Call) []Value {
	t, visit := c.Table(1), c.callback(2)
	for i := range t.length() {
		if result := c.first(visit, float64(i+1), t.item(i+1)); result != nil {
			return Return(result)
		}
	}
	return nil
}

// moveItem copies the value at one position to another, with the place where it was written.
func (t *Table) moveItem(to, from int64) {
	t.m.Work(1)
	var moved slot
	if s := t.find(float64(from)); s != nil {
		moved = *s
	}
	*t.claim(float64(to)) = moved
}

func tableInsert(c *Call) []Value {
	t := c.Table(1)
	end := t.length() + 1
	at := end
	if len(c.Args) == 3 {
		at = c.short(2)
	} else if len(c.Args) != 2 {
		c.Raise("wrong number of arguments to 'insert'")
	}
	for i := end; i > at; i-- {
		t.moveItem(i, i-1)
	}
	t.Set(float64(at), c.Arg(len(c.Args)))
	return nil
}

func tableRemove(c *Call) []Value {
	t := c.Table(1)
	end := t.length()
	at := c.shortOr(2, end)
	if at < 1 || at > end {
		return nil
	}
	removed := t.item(at)
	for i := at; i < end; i++ {
		t.moveItem(i, i+1)
	}
	t.Set(float64(end), nil)
	return Return(removed)
}

func tableMaxn(c *Call) []Value {
	largest := 0.0
	for key := range c.Table(1).All() {
		if x, ok := key.(float64); ok && x > largest {
			largest = x
		}
	}
	return Return(largest)
}

func tableSetn(c *Call) []Value {
	c.Table(1)
	c.Raise("'setn' is obsolete")
	return nil
}

func tableSort(c *Call) []Value {
	s := sorter{Call: c, list: c.Table(1)}
	if c.Arg(2) != nil {
		s.order = c.callback(2)
	}
	s.sort(1, s.list.length())
	return nil
}

// sorter is a quicksort on the median of three. It compares and swaps what the reference interpreter does, so that
// ties end in the same order.
type sorter struct {
	*Call
	list  *Table
	order *Function // nil for <
}

func (s sorter) before(a, b Value) bool {
	s.Work(2)
	if s.order == nil {
		return s.less(a, b, false)
	}
	return Truth(s.first(s.order, a, b))
}

func (s sorter) swap(i, j int64) {
	a, b := s.list.item(i), s.list.item(j)
	s.list.Set(float64(i), b)
	s.list.Set(float64(j), a)
}

// arrange swaps two items if the later belongs before the earlier, and reports whether it did.
func (s sorter) arrange(earlier, later int64) bool {
	reversed := s.before(s.list.item(later), s.list.item(earlier))
	if reversed {
		s.swap(earlier, later)
	}
	return reversed
}

func (s sorter) sort(low, high int64) {
	for low < high {
		s.arrange(low, high)
		middle := (low + high) / 2
		if high-low > 1 && !s.arrange(low, middle) {
			s.arrange(middle, high)
		}
		if high-low <= 2 {
			return
		}
		split := s.partition(low, middle, high)
		if split-low < high-split { // recursing on the smaller part bounds the stack
			s.sort(low, split-1)
			low = split + 1
		} else {
			s.sort(split+1, high)
			high = split - 1
		}
	}
}

// partition puts the items between low and high on either side of the middle one, and returns where that ends up.
func (s sorter) partition(low, middle, high int64) int64 {
	pivot := s.list.item(middle)
	s.swap(middle, high-1)
	up, down := low, high-1
	for {
		for up++; s.before(s.list.item(up), pivot); up++ {
			s.checkOrder(up <= high)
		}
		for down--; s.before(pivot, s.list.item(down)); down-- {
			s.checkOrder(down >= low)
		}
		if down < up {
			s.swap(high-1, up)
			return up
		}
		s.swap(up, down)
	}
}

func (s sorter) checkOrder(inRange bool) {
	if !inRange {
		s.Raise("invalid order function for sorting")
	}
}
