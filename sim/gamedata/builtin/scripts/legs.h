// A walk on the pieces lleg and rleg.

Stride(swing)
{
	turn lleg to x-axis swing speed <180>;
	turn rleg to x-axis (0 - swing) speed <180>;
	wait-for-turn lleg around x-axis;
}

StartMoving()
{
	signal SIG_MOVE;
	set-signal-mask SIG_MOVE;
	while (TRUE)
	{
		call-script Stride(<30>);
		call-script Stride(<-30>);
	}
}

StopMoving()
{
	signal SIG_MOVE;
	turn lleg to x-axis <0> speed <180>;
	turn rleg to x-axis <0> speed <180>;
}
