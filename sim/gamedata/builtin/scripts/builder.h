// A mobile builder, which turns the piece turret to its work and sprays from flare.

StartBuilding(heading)
{
	signal SIG_STATE;
	set-signal-mask SIG_STATE;
	turn turret to y-axis heading speed <360>;
	// An aim may take the turret over, so this waits for a time and not for the turn.
	sleep 300;
	set INBUILDSTANCE to 1;
}

StopBuilding()
{
	signal SIG_STATE;
	set INBUILDSTANCE to 0;
	turn turret to y-axis <0> speed <180>;
}

QueryNanoPiece(piecenum)
{
	piecenum = flare;
}
