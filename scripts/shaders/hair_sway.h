// Drives the hair's sway from C++. Each frame, fill a State, call Step, and give Push and Wave to the
// material. Speeds are in metres a second in the character's own space, and turn_speed in degrees.
#pragma once

#include <cmath>

struct HairSway {
    struct State {
        float {{state}};
    };
    float Push[4] = {}, Wave[4] = {};
    float Value[5] = {}, Rate[5] = {}; // speed, forward, side, rise, turn

    // The spring is solved exactly, so the frame rate does not change it.
    void Step(float delta, const State &state) {
        const float targets[] = {
            {{channel speed}},
            {{channel forward}},
            {{channel side}},
            {{channel rise}},
            {{channel turn}},
        };
        const float strength = {{strength}}, half = {{damping}} / 2, squared = strength - half * half;
        float w = std::fmax(std::sqrt(std::fabs(squared)), 1e-5f), fade = std::exp(-half * delta);
        float even = fade * (squared > 0 ? std::cos(w * delta) : std::cosh(w * delta));
        float odd = fade * (squared > 0 ? std::sin(w * delta) : std::sinh(w * delta)) / w;
        for (int i = 0; i < 5; i++) {
            float x = Value[i] - targets[i];
            Value[i] = targets[i] + x * even + (Rate[i] + half * x) * odd;
            Rate[i] = Rate[i] * even - (strength * x + half * Rate[i]) * odd;
        }
        Push[0] = {{trail}} * Value[2] + {{swing}} * Rate[2];
        Push[1] = {{lift}} * Value[3] + {{swing}} * Rate[3];
        Push[2] = {{trail}} * Value[1] + {{swing}} * Rate[1];
        Push[3] = {{trail}} * Value[4] + {{whirl}} * Rate[4];
        float reach = std::hypot(std::hypot(Push[0], Push[1]), std::hypot(Push[2], 0.1f * Push[3]));
        for (float &part : Push) part /= -std::hypot(1.0f, reach / {{limit}});
        Wave[0] = {{wave}} * std::fabs(Value[0]);
        Wave[1] = std::fmod(Wave[1] + {{frequency}} * delta, 10.0f);
        Wave[2] = {{bend}};
        Wave[3] = {{noise}} * (std::fabs(Value[0]) + {{idle}});
    }
};
