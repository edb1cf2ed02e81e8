// An aircraft, which sweeps its wings back as it gains speed.

piece base, flare, wings, hook;

#include "plain.h"

MoveRate1()
{
	move wings to z-axis [0] speed [8];
}

MoveRate2()
{
	move wings to z-axis [-2] speed [8];
}

MoveRate3()
{
	move wings to z-axis [-4] speed [8];
}

QueryPrimary(piecenum)
{
	piecenum = flare;
}
