// Lets any USD program open a .tousle file as a layer: the BasisCurves /Groom/hair.
//
// The layer's structure and its rest pose are ordinary data. Its time samples are never stored:
// each is asked of the player when USD asks for it. Every time within the shot is reported as a
// sample of its own, so that USD never interpolates, and points between frames are the player's
// own.
#include <tousle_player.h>

#include <pxr/base/gf/vec2f.h>
#include <pxr/base/gf/vec2i.h>
#include <pxr/base/gf/vec3d.h>
#include <pxr/base/gf/vec3f.h>
#include <pxr/base/gf/vec3i.h>
#include <pxr/base/gf/vec4f.h>
#include <pxr/base/gf/vec4i.h>
#include <pxr/base/tf/registryManager.h>
#include <pxr/base/tf/stringUtils.h>
#include <pxr/base/vt/array.h>
#include <pxr/base/work/threadLimits.h>
#include <pxr/usd/sdf/data.h>
#include <pxr/usd/sdf/fileFormat.h>
#include <pxr/usd/sdf/layer.h>
#include <pxr/usd/sdf/schema.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <fstream>
#include <functional>
#include <map>
#include <memory>
#include <mutex>

PXR_NAMESPACE_OPEN_SCOPE

namespace {

using Player = std::shared_ptr<const tsl_player>;
using Frame = std::shared_ptr<const tsl_player_frame>;

// Within this many metres of the origin, floats hold a point to 0.004 mm.
const double NEAR = 64;

// An array that shows memory which `owner` keeps alive. USD copies it before any change.
template <class T> VtValue view(const void *data, size_t count, std::shared_ptr<const void> owner) {
    struct Source : Vt_ArrayForeignDataSource {
        std::shared_ptr<const void> owner;
        static void detach(Vt_ArrayForeignDataSource *self) { delete static_cast<Source *>(self); }
        explicit Source(std::shared_ptr<const void> of)
            : Vt_ArrayForeignDataSource(detach), owner(std::move(of)) {}
    };
    if (!count) return VtValue(VtArray<T>());
    return VtValue(VtArray<T>(new Source(std::move(owner)),
                              static_cast<T *>(const_cast<void *>(data)), count));
}

// Keeps the last buffer that USD let go of, since fresh pages cost more than filling them.
class Buffers : public std::enable_shared_from_this<Buffers> {
  public:
    std::shared_ptr<char> take(size_t size) {
        std::lock_guard<std::mutex> guard(lock);
        char *bytes = spare && size == spare_size ? spare.release() : new char[size];
        return {bytes, [self = shared_from_this(), size](char *used) {
                    std::lock_guard<std::mutex> again(self->lock);
                    self->spare.reset(used), self->spare_size = size;
                }};
    }

  private:
    std::mutex lock;
    std::unique_ptr<char[]> spare;
    size_t spare_size = 0;
};

// How one of the player's arrays appears in USD. The names are those of Tousle's .usda files.
struct Column {
    std::string name;
    SdfValueTypeName type;
    decltype(&view<float>) wrap;
    int domain;
    bool interpolated; // it states its interpolation
};

Column column_of(const tsl_player_array &array) {
    const auto &types = *SdfValueTypeNames;
    const Column reals[] = {{"", types.FloatArray, view<float>, 0, true},
                            {"", types.Float2Array, view<GfVec2f>, 0, true},
                            {"", types.Float3Array, view<GfVec3f>, 0, true},
                            {"", types.Float4Array, view<GfVec4f>, 0, true}};
    const Column wholes[] = {{"", types.IntArray, view<int>, 0, true},
                             {"", types.Int2Array, view<GfVec2i>, 0, true},
                             {"", types.Int3Array, view<GfVec3i>, 0, true},
                             {"", types.Int4Array, view<GfVec4i>, 0, true}};
    const std::string name = array.name;
    bool whole = array.meaning == TSL_PLAYER_INDEX;
    auto is = [&](const char *known, int components) {
        return name == known && array.components == components && !whole;
    };
    Column column = (whole ? wholes : reals)[array.components - 1];
    column.domain = array.domain;
    if (array.meaning == TSL_PLAYER_POINT) column.type = types.Point3fArray;
    if (array.meaning == TSL_PLAYER_VECTOR) column.type = types.Vector3fArray;
    if (name == "position") {
        column.name = "points", column.interpolated = false;
    } else if (name == "width") { // per point, since not every renderer reads it per curve
        column.name = "widths", column.domain = TSL_PLAYER_PER_POINT;
    } else if (is("velocity", 3) && array.domain == TSL_PLAYER_PER_POINT) {
        column.name = "velocities", column.type = types.Vector3fArray, column.interpolated = false;
    } else if (is("color", 3)) {
        column.name = "primvars:displayColor", column.type = types.Color3fArray;
    } else if (is("root_uv", 2)) {
        column.name = "primvars:st", column.type = types.TexCoord2fArray;
    } else {
        bool taken =
            name == "st" || name == "displayColor" || name == "widths" || name == "normals";
        column.name = "primvars:" + TfMakeValidIdentifier(taken ? "_" + name : name);
    }
    return column;
}

VtValue counts_of(const Frame &frame) {
    VtIntArray counts(frame->strands);
    std::transform(frame->offsets + 1, frame->offsets + 1 + frame->strands, frame->offsets,
                   counts.begin(), std::minus<>());
    return VtValue(counts);
}

class TousleData : public SdfData {
  public:
    TousleData(std::string path, Player opened)
        : file(std::move(path)), player(std::move(opened)) {}

    // Returns false, with an error posted, if the file is damaged.
    bool build(bool velocities) {
        bool moving = player->time_count > 1;
        fps = player->fps > 0 ? player->fps : 24;
        for (size_t i = 0; moving && i < player->time_count; i++) {
            double code = player->times[i] * fps, round = std::round(code * 1000) / 1000;
            codes.insert(std::fabs(code - round) < 1e-9 ? round : code);
        }
        double start = player->time_count ? player->times[0] : 0;
        Frame first = frame_at(start, 0);
        still = first && moving && !player->dense ? frame_at(start, TSL_PLAYER_REST) : first;
        if (!still) return false;
        GfVec3d origin(first->origin);
        anchor = origin.GetLength() > NEAR ? origin : GfVec3d(0);
        add_prims();
        const auto &types = *SdfValueTypeNames;
        Set(add("type", types.Token, VtValue(TfToken("linear"))), SdfFieldKeys->Variability,
            VtValue(SdfVariabilityUniform));
        if (anchor != GfVec3d(0)) {
            add("xformOp:translate", types.Double3, VtValue(anchor));
            Set(add("xformOpOrder", types.TokenArray,
                    VtValue(VtTokenArray{TfToken("xformOp:translate")})),
                SdfFieldKeys->Variability, VtValue(SdfVariabilityUniform));
        }
        add_channel("curveVertexCounts", types.IntArray, {counts_of}, player->dense);
        add_channel("extent", types.Float3Array,
                    {[this](const Frame &frame) { return extent_of(frame); }}, true);
        if (moving && velocities)
            add_array({"velocity", TSL_PLAYER_PER_POINT, TSL_PLAYER_VECTOR, 3, nullptr},
                      TSL_PLAYER_VELOCITY);
        for (size_t i = 0; i < still->array_count; i++)
            if (velocities || std::strcmp(still->arrays[i].name, "velocity") != 0)
                add_array(still->arrays[i], 0);
        Set(hair, SdfChildrenKeys->PropertyChildren, VtValue(properties));
        return true;
    }

    bool StreamsData() const override { return true; }
    bool IsDetached() const override { return false; }

    // Only a program that copies the layer asks for all of an attribute's samples as one field.
    VtValue Get(const SdfPath &path, const TfToken &field) const override {
        if (!is_samples(path, field)) return SdfData::Get(path, field);
        SdfTimeSampleMap samples;
        for (double code : codes)
            if (!QueryTimeSample(path, code, &samples[code])) samples.erase(code);
        return VtValue::Take(samples);
    }
    bool Has(const SdfPath &path, const TfToken &field, VtValue *value) const override {
        if (value && is_samples(path, field)) return *value = Get(path, field), true;
        return SdfData::Has(path, field, value);
    }
    bool Has(const SdfPath &path, const TfToken &field,
             SdfAbstractDataValue *value) const override {
        if (value && is_samples(path, field)) return value->StoreValue(Get(path, field));
        return SdfData::Has(path, field, value);
    }
    bool HasSpecAndField(const SdfPath &path, const TfToken &field, VtValue *value,
                         SdfSpecType *type) const override {
        return *type = GetSpecType(path), Has(path, field, value);
    }
    bool HasSpecAndField(const SdfPath &path, const TfToken &field, SdfAbstractDataValue *value,
                         SdfSpecType *type) const override {
        return *type = GetSpecType(path), Has(path, field, value);
    }
    const std::type_info &GetTypeid(const SdfPath &path, const TfToken &field) const override {
        return SdfData::Get(path, field).GetTypeid();
    }

    std::set<double> ListAllTimeSamples() const override { return codes; }
    std::set<double> ListTimeSamplesForPath(const SdfPath &path) const override {
        return channels.count(path) ? codes : std::set<double>();
    }
    size_t GetNumTimeSamplesForPath(const SdfPath &path) const override {
        return channels.count(path) ? codes.size() : 0;
    }
    bool GetBracketingTimeSamples(double time, double *lower, double *upper) const override {
        if (!codes.empty()) *lower = *upper = std::clamp(time, *codes.begin(), *codes.rbegin());
        return !codes.empty();
    }
    bool GetBracketingTimeSamplesForPath(const SdfPath &path, double time, double *lower,
                                         double *upper) const override {
        return channels.count(path) && GetBracketingTimeSamples(time, lower, upper);
    }
#if PXR_VERSION >= 2505
    bool GetPreviousTimeSampleForPath(const SdfPath &path, double time,
                                      double *previous) const override {
        auto next = codes.lower_bound(time);
        if (!channels.count(path) || next == codes.begin()) return false;
        return *previous = *--next, true;
    }
#endif

    bool QueryTimeSample(const SdfPath &path, double time, VtValue *value) const override {
        auto channel = channels.find(path);
        if (channel == channels.end() || !(time >= *codes.begin() && time <= *codes.rbegin()))
            return false;
        if (!value) return true;
        Frame frame = frame_at(time / fps, channel->second.flags);
        if (frame) *value = channel->second.read(frame);
        return frame != nullptr;
    }
    bool QueryTimeSample(const SdfPath &path, double time,
                         SdfAbstractDataValue *value) const override {
        VtValue found;
        return QueryTimeSample(path, time, value ? &found : nullptr) &&
               (!value || value->StoreValue(std::move(found)));
    }

  private:
    struct Channel {
        std::function<VtValue(const Frame &)> read;
        int flags = 0; // of the frames that it reads
    };

    const std::string file;
    const Player player;
    const SdfPath groom{"/Groom"}, hair{"/Groom/hair"};
    double fps = 0;
    std::set<double> codes; // of the stored samples; empty for still hair
    GfVec3d anchor;
    Frame still; // gives the default values
    TfTokenVector properties;
    std::map<SdfPath, Channel> channels; // the attributes that have time samples

    bool is_samples(const SdfPath &path, const TfToken &field) const {
        return field == SdfFieldKeys->TimeSamples && channels.count(path);
    }

    Frame frame_at(double seconds, int flags) const {
        tsl_player_error error;
        const tsl_player_frame *frame = tsl_player_at(player.get(), seconds, flags, &error);
        if (!frame) TF_RUNTIME_ERROR("%s: %s", file.c_str(), error.message);
        return {frame, tsl_player_release};
    }

    VtValue extent_of(const Frame &frame) const {
        double box[6];
        tsl_player_bounds(frame.get(), box);
        return VtValue(
            VtVec3fArray{GfVec3f(GfVec3d(box) - anchor), GfVec3f(GfVec3d(box + 3) - anchor)});
    }

    // The player's own memory is shown if it is already as USD wants it.
    VtValue value_of(const Frame &frame, const tsl_player_array &like, const Column &column,
                     Buffers &buffers) const {
        const tsl_player_array *array = tsl_player_find(frame.get(), like.name);
        if (!array || array->components != like.components || array->meaning != like.meaning)
            return VtValue(SdfValueBlock());
        size_t count = column.domain == TSL_PLAYER_PER_POINT ? frame->points : frame->strands;
        bool shifted = like.meaning == TSL_PLAYER_POINT && GfVec3d(frame->origin) != anchor;
        if (array->domain == column.domain && !shifted)
            return column.wrap(array->data, count, frame);
        const double shift[12] = {1, 0, 0, -anchor[0], 0, 1, 0, -anchor[1], 0, 0, 1, -anchor[2]};
        size_t size = count * like.components * sizeof(float);
        std::shared_ptr<char> copy = buffers.take(size);
        tsl_player_copy(frame.get(), like.name, column.domain, shift, copy.get(), size, nullptr);
        return column.wrap(copy.get(), count, copy);
    }

    void add_prims() {
        const SdfPath &root = SdfPath::AbsoluteRootPath();
        CreateSpec(root, SdfSpecTypePseudoRoot);
        Set(root, SdfFieldKeys->DefaultPrim, VtValue(groom.GetNameToken()));
        Set(root, TfToken("upAxis"), VtValue(TfToken("Y")));
        Set(root, TfToken("metersPerUnit"), VtValue(1.0));
        if (!codes.empty()) {
            Set(root, SdfFieldKeys->FramesPerSecond, VtValue(fps));
            Set(root, SdfFieldKeys->TimeCodesPerSecond, VtValue(fps));
            // The frames, without the shutter samples on either side of them.
            double first = std::ceil(*codes.begin()), last = std::floor(*codes.rbegin());
            Set(root, SdfFieldKeys->StartTimeCode, VtValue(first <= last ? first : *codes.begin()));
            Set(root, SdfFieldKeys->EndTimeCode, VtValue(first <= last ? last : *codes.rbegin()));
        }
        for (const SdfPath &path : {groom, hair}) {
            CreateSpec(path, SdfSpecTypePrim);
            Set(path, SdfFieldKeys->Specifier, VtValue(SdfSpecifierDef));
            Set(path, SdfFieldKeys->TypeName,
                VtValue(TfToken(path == hair ? "BasisCurves" : "Xform")));
            Set(path.GetParentPath(), SdfChildrenKeys->PrimChildren,
                VtValue(TfTokenVector{path.GetNameToken()}));
        }
    }

    SdfPath add(const std::string &name, const SdfValueTypeName &type, const VtValue &value) {
        SdfPath path = hair.AppendProperty(properties.emplace_back(name));
        CreateSpec(path, SdfSpecTypeAttribute);
        Set(path, SdfFieldKeys->TypeName, VtValue(type.GetAsToken()));
        Set(path, SdfFieldKeys->Custom, VtValue(false));
        Set(path, SdfFieldKeys->Variability, VtValue(SdfVariabilityVarying));
        if (!value.IsEmpty()) Set(path, SdfFieldKeys->Default, value);
        return path;
    }

    SdfPath add_channel(const std::string &name, const SdfValueTypeName &type,
                        const Channel &channel, bool varies) {
        SdfPath path = add(name, type, channel.flags ? VtValue() : channel.read(still));
        if (!varies || codes.empty()) return path;
        Set(path, SdfFieldKeys->TimeSamples, VtValue(SdfTimeSampleMap())); // so that it is listed
        channels[path] = channel;
        return path;
    }

    // Unless its frames are stored whole, hair only moves, turns, and scales with its body.
    void add_array(const tsl_player_array &array, int flags) {
        Column column = column_of(array);
        if (HasSpec(hair.AppendProperty(TfToken(column.name)))) return;
        auto read = [this, array, column, buffers = std::make_shared<Buffers>()](
                        const Frame &frame) { return value_of(frame, array, column, *buffers); };
        bool spatial = array.meaning != TSL_PLAYER_SCALAR && array.meaning != TSL_PLAYER_INDEX;
        SdfPath path =
            add_channel(column.name, column.type, {read, flags}, spatial || player->dense);
        if (column.interpolated)
            Set(path, TfToken("interpolation"),
                VtValue(TfToken(column.domain == TSL_PLAYER_PER_POINT ? "vertex" : "uniform")));
    }
};

} // namespace

// Its arguments are `share`, above 0 and at most 1, and `velocities`, 0 or 1.
class TousleFileFormat : public SdfFileFormat {
  public:
    bool CanRead(const std::string &path) const override {
        char magic[8] = {};
        std::ifstream(path, std::ios::binary).read(magic, sizeof magic);
        return std::memcmp(magic, "\x89TOUSLE\n", sizeof magic) == 0;
    }

    bool Read(SdfLayer *layer, const std::string &path, bool metadata_only) const override;

    bool WriteToString(const SdfLayer &layer, std::string *text,
                       const std::string &comment) const override {
        return FindById(TfToken("usda"))->WriteToString(layer, text, comment);
    }
    bool WriteToStream(const SdfSpecHandle &spec, std::ostream &out, size_t indent) const override {
        return FindById(TfToken("usda"))->WriteToStream(spec, out, indent);
    }

  protected:
    SDF_FILE_FORMAT_FACTORY_ACCESS;

    TousleFileFormat()
        : SdfFileFormat(TfToken("tousle"), TfToken("2"), TfToken("usd"), std::string("tousle")) {
        tsl_player_set_threads(static_cast<int>(WorkGetConcurrencyLimit()));
    }
};

bool TousleFileFormat::Read(SdfLayer *layer, const std::string &path, bool metadata_only) const {
    double share = 1;
    bool velocities = true;
    for (const auto &[name, text] : layer->GetFileFormatArguments()) {
        if (name == "share" && !text.empty() &&
            text.find_first_not_of("0123456789.e-") == std::string::npos) {
            share = TfStringToDouble(text);
        } else if (name == "velocities" && (text == "0" || text == "1")) {
            velocities = text == "1";
        } else if (name != "target") {
            TF_RUNTIME_ERROR(
                "%s: cannot take the argument %s=%s; there are share, as in share=0.1, and "
                "velocities, which is 0 or 1",
                path.c_str(), name.c_str(), text.c_str());
            return false;
        }
    }
    tsl_player_error error;
    Player player(tsl_player_open(path.c_str(), share, &error), tsl_player_close);
    if (!player) {
        TF_RUNTIME_ERROR("%s: %s", path.c_str(), error.message);
        return false;
    }
    TfRefPtr<TousleData> made = TfCreateRefPtr(new TousleData(path, player));
    if (!made->build(velocities)) return false;
    SdfAbstractDataRefPtr data = made;
    _SetLayerData(layer, data);
    return true;
}

TF_REGISTRY_FUNCTION(TfType) { SDF_DEFINE_FILE_FORMAT(TousleFileFormat, SdfFileFormat); }

PXR_NAMESPACE_CLOSE_SCOPE
