// A unit with nothing to set up.

#include "unit.h"

Create()
{
	start-script SmokeUnit();
}
