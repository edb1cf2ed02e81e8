// A second weapon on the piece rack, which snaps to its target.

AimSecondary(heading, pitch)
{
	turn rack to y-axis heading now;
	return (1);
}

QuerySecondary(piecenum)
{
	piecenum = rack;
}
