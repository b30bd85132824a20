#include "io/mesh/biovision.h"

#include "io/scan.h"

#include <string.h>
#include <strings.h>

enum { MOST_CHANNELS = 6 };

// Channels 0 to 2 are positions along X, Y and Z; 3 to 5 are rotations about them.
typedef struct layout {
    int count, channels[MOST_CHANNELS];
    tsl_keyframe *keys[2]; // of its translation and rotation, if it has channels for them
} layout;

typedef struct reader {
    tsl_scope *scope;
    tsl_scanner text;
    tsl_rig_lists rig;
    tsl_list layouts; // one for each joint
    size_t channel_count;
} reader;

static bool skip_blank_lines(tsl_scanner *text) {
    while (text->at < text->end && !tsl_scan_more(text)) tsl_scan_next_line(text);
    return text->at < text->end;
}

static tsl_word next_word(reader *bvh) {
    skip_blank_lines(&bvh->text);
    return tsl_scan_word(&bvh->text);
}

static tsl_status unexpected(reader *bvh, tsl_word word, const char *wanted) {
    if (!skip_blank_lines(&(tsl_scanner){NULL, bvh->text.at, bvh->text.end}))
        return tsl_scan_fail(&bvh->text, "ends before %s; copy or export the file again", wanted);
    return tsl_scan_fail(&bvh->text, "has '%.*s' where %s should be; export the file again",
                         (int)TSL_MIN(word.length, 40), word.text, wanted);
}

static tsl_status expect(reader *bvh, const char *keyword) {
    tsl_word word = next_word(bvh);
    return tsl_word_is(word, keyword) ? TSL_OK : unexpected(bvh, word, keyword);
}

// A word and its colon, which may touch the number after it.
static tsl_status read_labelled(reader *bvh, const char *label, double *out) {
    tsl_word word = next_word(bvh);
    size_t length = strlen(label);
    if (word.length < length || strncasecmp(word.text, label, length) != 0)
        return unexpected(bvh, word, label);
    bvh->text.at = word.text + length;
    if (tsl_scan_more(&bvh->text) && *bvh->text.at == ':') bvh->text.at++;
    tsl_scan_number(&bvh->text, label, out);
    return bvh->text.context->status;
}

static tsl_status read_channels(reader *bvh, layout *it) {
    static const char *const names[] = {"Xposition", "Yposition", "Zposition",
                                        "Xrotation", "Yrotation", "Zrotation"};
    double count;
    if (!tsl_scan_number(&bvh->text, "the number of channels", &count)) return TSL_INVALID;
    if (count < 0 || count + it->count > MOST_CHANNELS || count != floor(count))
        return tsl_scan_fail(&bvh->text,
                             "a joint has 0 to 6 channels, not %g; export without scale", count);
    for (int i = 0; i < (int)count; i++, bvh->channel_count++) {
        tsl_word word = next_word(bvh);
        int channel = 0;
        while (channel < MOST_CHANNELS && !tsl_word_is(word, names[channel])) channel++;
        if (channel == MOST_CHANNELS) return unexpected(bvh, word, "a channel like Xrotation");
        it->channels[it->count++] = channel;
    }
    return TSL_OK;
}

static tsl_status open_joint(reader *bvh, uint32_t parent, bool named) {
    if (bvh->rig.joints.count == TSL_MAX_JOINTS)
        return tsl_scan_fail(&bvh->text, "has more than %d joints", TSL_MAX_JOINTS);
    tsl_joint joint = {.parent = parent, .local = TSL_AFFINE_IDENTITY};
    tsl_word name = tsl_scan_rest(&bvh->text);
    const char *brace = name.length ? memchr(name.text, '{', name.length) : NULL;
    if (brace) name.length = (size_t)((bvh->text.at = brace) - name.text);
    while (name.length && (name.text[name.length - 1] == ' ' || name.text[name.length - 1] == '\t'))
        name.length--;
    if (named && name.length)
        memcpy(joint.name, name.text, TSL_MIN(name.length, sizeof joint.name - 1));
    TSL_PUSH(bvh->scope, &bvh->rig.joints, tsl_joint, joint);
    TSL_PUSH(bvh->scope, &bvh->layouts, layout, (layout){0});
    return expect(bvh, "{");
}

static tsl_status read_hierarchy(reader *bvh) {
    TSL_TRY(expect(bvh, "HIERARCHY"));
    for (uint32_t open = TSL_NONE; !bvh->text.context->status;) {
        tsl_word word = next_word(bvh);
        bool inside = open != TSL_NONE, end = inside && tsl_word_is(word, "End");
        tsl_joint *joint = inside ? TSL_ITEMS(bvh->rig.joints, tsl_joint) + open : NULL;
        if (end || tsl_word_is(word, inside ? "JOINT" : "ROOT")) {
            open_joint(bvh, open, !end);
            open = (uint32_t)bvh->rig.joints.count - 1;
        } else if (!inside) {
            return tsl_word_is(word, "MOTION") ? TSL_OK : unexpected(bvh, word, "ROOT or MOTION");
        } else if (tsl_word_is(word, "OFFSET")) {
            for (int axis = 0; axis < 3; axis++)
                tsl_scan_number(&bvh->text, "an offset", &joint->local.m[axis][3]);
        } else if (tsl_word_is(word, "CHANNELS")) {
            read_channels(bvh, TSL_ITEMS(bvh->layouts, layout) + open);
        } else if (tsl_word_is(word, "}")) {
            open = joint->parent;
        } else {
            unexpected(bvh, word, "OFFSET, CHANNELS, JOINT or '}'");
        }
    }
    return bvh->text.context->status;
}

static bool has_channel(const layout *it, bool rotation) {
    for (int i = 0; i < it->count; i++)
        if ((it->channels[i] >= 3) == rotation) return true;
    return false;
}

static void lay_out_tracks(reader *bvh, size_t frames) {
    layout *layouts = bvh->layouts.items;
    size_t total = 0;
    for (uint32_t i = 0; i < bvh->layouts.count; i++)
        for (tsl_track_kind kind = TSL_TRANSLATE; kind <= TSL_ROTATE; kind++) {
            if (!has_channel(&layouts[i], kind == TSL_ROTATE)) continue;
            TSL_PUSH(bvh->scope, &bvh->rig.tracks, tsl_track,
                     (tsl_track){0, i, kind, (uint32_t)total, (uint32_t)frames});
            total += frames;
        }
    tsl_keyframe *keys = tsl_list_add(bvh->scope, &bvh->rig.keys, total, sizeof *keys);
    for (size_t i = 0; keys && i < bvh->rig.tracks.count; i++) {
        const tsl_track *track = TSL_ITEMS(bvh->rig.tracks, tsl_track) + i;
        layouts[track->target].keys[track->kind] = keys + track->first;
    }
}

static void read_frame(reader *bvh, size_t frame, double seconds) {
    for (size_t i = 0; i < bvh->layouts.count && !bvh->text.context->status; i++) {
        const layout *it = TSL_ITEMS(bvh->layouts, layout) + i;
        const tsl_affine *rest = &TSL_ITEMS(bvh->rig.joints, tsl_joint)[i].local;
        tsl_keyframe place = {seconds, {rest->m[0][3], rest->m[1][3], rest->m[2][3]}};
        tsl_quat turn = TSL_IDENTITY;
        for (int k = 0; k < it->count; k++) {
            double value = 0;
            int axis = it->channels[k] % 3;
            tsl_scan_number(&bvh->text, "a channel's value", &value);
            if (it->channels[k] < 3)
                place.value[axis] = value;
            else
                turn = quat_mul(turn, tsl_quat_about(v3(axis == 0, axis == 1, axis == 2),
                                                     fmod(value, 720) * (TSL_PI / 180)));
        }
        if (it->keys[TSL_TRANSLATE]) it->keys[TSL_TRANSLATE][frame] = place;
        if (it->keys[TSL_ROTATE])
            it->keys[TSL_ROTATE][frame] = (tsl_keyframe){seconds, {turn.x, turn.y, turn.z, turn.w}};
    }
    if (tsl_scan_more(&bvh->text))
        tsl_scan_fail(&bvh->text, "has more values than the %zu channels; export the file again",
                      bvh->channel_count);
}

static tsl_status read_motion(reader *bvh) {
    tsl_scanner *text = &bvh->text;
    double frames = 0, step = 0;
    TSL_TRY(read_labelled(bvh, "Frames", &frames));
    TSL_TRY(expect(bvh, "Frame"));
    TSL_TRY(read_labelled(bvh, "Time", &step));
    if (frames < 1 || frames != floor(frames) || !bvh->channel_count || !(step > 0 && step < 1e6))
        return tsl_scan_fail(text,
                             "needs channels, frames and a frame time; export the file again");
    if (frames * (double)bvh->channel_count * 2 > (double)(text->end - text->at))
        return tsl_scan_fail(text, "promises %.0f frames but is too short; copy or export it again",
                             frames);
    lay_out_tracks(bvh, (size_t)frames);
    TSL_PUSH(bvh->scope, &bvh->rig.clips, tsl_clip, (tsl_clip){"", 0, (frames - 1) * step});
    for (size_t frame = 0; frame < (size_t)frames && !tsl_check(text->context); frame++) {
        skip_blank_lines(text);
        read_frame(bvh, frame, (double)frame * step);
    }
    if (!text->context->status && skip_blank_lines(text))
        tsl_warn(text->context, "line %zu: leaving out what follows the %.0f frames it declares",
                 text->line, frames);
    return text->context->status;
}

tsl_status tsl_bvh_read(tsl_context *context, const char *bytes, size_t size, tsl_rig **out) {
    TSL_SCOPE(scope, context);
    reader bvh = {scope, tsl_scan_start(scope, bytes, size)};
    TSL_TRY(context->status);
    TSL_TRY(read_hierarchy(&bvh));
    TSL_TRY(read_motion(&bvh));
    return tsl_rig_build(context, &bvh.rig, NULL, out);
}
