// A vertical launcher, which is ready once its door is open.

piece base, door, flare;

#include "plain.h"

CloseAfterDelay()
{
	sleep 4000;
	move door to x-axis [0] speed [20];
}

AimPrimary(heading, pitch)
{
	signal SIG_AIM;
	set-signal-mask SIG_AIM;
	move door to x-axis [20] speed [60];
	wait-for-move door along x-axis;
	start-script CloseAfterDelay();
	return (1);
}

QueryPrimary(piecenum)
{
	piecenum = flare;
}
