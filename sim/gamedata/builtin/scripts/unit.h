// What every unit does: it smokes when hurt, and leaves a wreck or a heap.
// A script declares its pieces, one of them named base, before it includes this.

#define ACTIVATION 1
#define HEALTH 4
#define INBUILDSTANCE 5
#define BUSY 6
#define PIECE_XZ 7
#define PIECE_Y 8
#define UNIT_XZ 9
#define UNIT_Y 10
#define UNIT_HEIGHT 11
#define XZ_ATAN 12
#define XZ_HYPOT 13
#define ATAN 14
#define HYPOT 15
#define GROUND_HEIGHT 16
#define BUILD_PERCENT_LEFT 17
#define YARD_OPEN 18
#define BUGGER_OFF 19
#define ARMORED 20

// Bit 1 is left alone: every thread that the engine starts has it in its mask.
#define SIG_AIM 2
#define SIG_MOVE 4
#define SIG_STATE 8
#define SIG_ROCK 16

#define WHITE_SMOKE 257
#define BLACK_SMOKE 258
#define SHATTER 1
#define BITMAPONLY 32

SmokeUnit()
{
	while (get BUILD_PERCENT_LEFT)
		sleep 400;
	while (TRUE)
	{
		if ((get HEALTH) < 66)
		{
			if (rand(1, 66) < get HEALTH)
				emit-sfx WHITE_SMOKE from base;
			else
				emit-sfx BLACK_SMOKE from base;
		}
		sleep 300;
	}
}

SweetSpot(piecenum)
{
	piecenum = base;
}

Killed(severity, corpsetype)
{
	corpsetype = 1;
	if (severity > 50)
		corpsetype = 2;
	if (severity > 99)
		corpsetype = 3;
	if (corpsetype == 1)
		explode base type BITMAPONLY;
	else
		explode base type SHATTER;
	return (corpsetype);
}
