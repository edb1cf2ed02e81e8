// A factory, which opens its door and its yard before it builds.

piece base, pad, door, nozzle;

#include "plain.h"

// The engine refuses to change the yard while a unit stands in it.
SetYard(open)
{
	set YARD_OPEN to open;
	while ((get YARD_OPEN) != open)
	{
		set BUGGER_OFF to 1;
		sleep 500;
		set YARD_OPEN to open;
	}
	set BUGGER_OFF to 0;
}

Activate()
{
	signal SIG_STATE;
	set-signal-mask SIG_STATE;
	move door to y-axis [-20] speed [40];
	wait-for-move door along y-axis;
	call-script SetYard(1);
	set INBUILDSTANCE to 1;
}

Deactivate()
{
	signal SIG_STATE;
	set-signal-mask SIG_STATE;
	set INBUILDSTANCE to 0;
	sleep 3000;
	call-script SetYard(0);
	move door to y-axis [0] speed [40];
}

StartBuilding()
{
	spin nozzle around y-axis speed <120>;
}

StopBuilding()
{
	stop-spin nozzle around y-axis;
}

QueryBuildInfo(piecenum)
{
	piecenum = pad;
}

QueryNanoPiece(piecenum)
{
	piecenum = nozzle;
}
