// On a laptop with two graphics processors, these ask the drivers to give the viewer the fast one.
__declspec(dllexport) unsigned long NvOptimusEnablement = 1;
__declspec(dllexport) int AmdPowerXpressRequestHighPerformance = 1;
