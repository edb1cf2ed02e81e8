// A first weapon on the pieces turret, barrel and flare, turning at TURRET_SPEED.

RestoreAfterDelay()
{
	sleep 3000;
	turn turret to y-axis <0> speed TURRET_SPEED;
	turn barrel to x-axis <0> speed TURRET_SPEED;
}

AimPrimary(heading, pitch)
{
	signal SIG_AIM;
	set-signal-mask SIG_AIM;
	turn turret to y-axis heading speed TURRET_SPEED;
	turn barrel to x-axis (0 - pitch) speed TURRET_SPEED;
	wait-for-turn turret around y-axis;
	wait-for-turn barrel around x-axis;
	start-script RestoreAfterDelay();
	return (1);
}

FirePrimary()
{
	move barrel to z-axis [-2] now;
	move barrel to z-axis [0] speed [6];
}

AimFromPrimary(piecenum)
{
	piecenum = barrel;
}

QueryPrimary(piecenum)
{
	piecenum = flare;
}
