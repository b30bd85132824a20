// Material frames along a strand, and the twist that stores them.
// Twist cannot be interpolated, since it is measured from a frame that depends on the whole curve
// before it. So whatever moves or resamples points reads frames, carries them, and solves again.
#pragma once

#include "geometry/strands/strands.h"

// One frame per point, of the segment that starts there (the tip repeats the last): z runs along
// the strand and x is its normal. Where an edit has moved the points, each frame has turned with
// the base frame and then by the least rotation onto its segment.
void tsl_frames_read(const tsl_strands *hair, size_t strand, tsl_quat *frames);

// The same for every point of the hair, and quicker. NULL on failure.
tsl_quat *tsl_frames_read_all(tsl_scope *scope, const tsl_strands *hair);

// The twist that gives the strand's current points the normals of these frames.
void tsl_frames_solve(const tsl_strands *hair, size_t strand, const tsl_quat *frames, float *twist);

// Gives unpublished hair a twist (retained, or NULL for none) that belongs to its own points.
void tsl_frames_set(tsl_strands *hair, const float *twist);

// `hair` with its twist solved for its current points; `hair` itself if that is already so.
const tsl_strands *tsl_frames_settled(tsl_scope *scope, const tsl_strands *hair);
