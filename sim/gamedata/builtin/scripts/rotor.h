// A building whose rotor spins while it is switched on.

piece base, head, rotor;

#include "plain.h"

Activate()
{
	spin rotor around z-axis speed <150> accelerate <60>;
}

Deactivate()
{
	stop-spin rotor around z-axis decelerate <60>;
}
