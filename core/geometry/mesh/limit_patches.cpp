#include "geometry/mesh/limit_patches.h"

#include <opensubdiv/bfr/refinerSurfaceFactory.h>
#include <opensubdiv/bfr/surface.h>
#include <opensubdiv/bfr/tessellation.h>
#include <opensubdiv/far/topologyDescriptor.h>

#include <memory>
#include <vector>

using namespace OpenSubdiv;

// Bfr subdivides this often round an extraordinary vertex, and approximates what is left. Each
// level divides that error by about four.
static const int EXACT_LEVELS = 4;

struct tsl_patches {
    tsl_cage cage;
    std::unique_ptr<Far::TopologyRefiner> refiner;
    std::unique_ptr<Bfr::RefinerSurfaceFactory<>> factory;
    Bfr::Surface<float> surface, uv_surface;
    int face;
    std::vector<int> controls, facets;
    std::vector<float> patch_points, coords, values, uvs;
};

static Far::TopologyRefiner *make_refiner(const tsl_cage &cage) {
    Far::TopologyDescriptor topology;
    topology.numVertices = cage.vertex_count;
    topology.numFaces = cage.face_count;
    topology.numVertsPerFace = cage.face_sizes;
    topology.vertIndicesPerFace = cage.corners;
    topology.numCreases = cage.crease_count;
    topology.creaseVertexIndexPairs = cage.creases;
    topology.creaseWeights = cage.crease_sharpness;
    topology.numCorners = cage.point_count;
    topology.cornerVertexIndices = cage.points;
    topology.cornerWeights = cage.point_sharpness;
    Far::TopologyDescriptor::FVarChannel uvs;
    uvs.numValues = cage.uv_count;
    uvs.valueIndices = cage.uv_corners;
    topology.numFVarChannels = cage.uv_count > 0;
    topology.fvarChannels = &uvs;

    using Rules = Sdc::Options;
    const Rules::FVarLinearInterpolation uv_rules[] = {
        Rules::FVAR_LINEAR_CORNERS_PLUS1, Rules::FVAR_LINEAR_BOUNDARIES, Rules::FVAR_LINEAR_ALL};
    Rules rules;
    rules.SetFVarLinearInterpolation(uv_rules[cage.uv_rule]);
    rules.SetVtxBoundaryInterpolation(cage.boundary == TSL_SHARP_CORNERS
                                          ? Rules::VTX_BOUNDARY_EDGE_AND_CORNER
                                          : Rules::VTX_BOUNDARY_EDGE_ONLY);
    // Left alone, OpenSubdiv prints its complaints.
    Far::SetErrorCallback([](Far::ErrorType, const char *) {});
    Far::SetWarningCallback([](const char *) {});
    using Factory = Far::TopologyRefinerFactory<Far::TopologyDescriptor>;
    return Factory::Create(
        topology,
        Factory::Options(cage.scheme == TSL_LOOP ? Sdc::SCHEME_LOOP : Sdc::SCHEME_CATMARK, rules));
}

tsl_patches *tsl_patches_open(const tsl_cage *cage) try {
    auto patches = std::make_unique<tsl_patches>();
    patches->cage = *cage;
    patches->refiner.reset(make_refiner(*cage));
    if (!patches->refiner) return nullptr;
    Bfr::SurfaceFactory::Options options;
    options.SetApproxLevelSmooth(EXACT_LEVELS);
    patches->factory = std::make_unique<Bfr::RefinerSurfaceFactory<>>(*patches->refiner, options);
    return patches.release();
} catch (...) {
    return nullptr;
}

bool tsl_patches_choose(tsl_patches *patches, int face) try {
    patches->face = face;
    patches->patch_points.clear();
    return patches->factory->InitVertexSurface(face, &patches->surface);
} catch (...) {
    return false;
}

static void measure(tsl_patches &own, size_t samples) {
    if (own.patch_points.empty()) {
        own.patch_points.resize(3 * size_t(own.surface.GetNumPatchPoints()));
        own.surface.PreparePatchPoints(own.cage.positions, 3, own.patch_points.data(), 3);
    }
    own.values.resize(9 * samples);
    for (size_t i = 0; i < samples; i++) {
        float *point = &own.values[9 * i];
        own.surface.Evaluate(&own.coords[2 * i], own.patch_points.data(), 3, point, point + 3,
                             point + 6);
    }
}

static bool keep(tsl_patches &own, size_t samples) {
    own.controls.resize(size_t(own.surface.GetNumControlPoints()));
    own.surface.GetControlPointIndices(own.controls.data());
    own.values.resize(own.controls.size() * samples);
    for (size_t i = 0; i < samples; i++)
        own.surface.EvaluateStencil(&own.coords[2 * i], &own.values[own.controls.size() * i]);
    if (!own.cage.uv_count) return true;
    if (!own.factory->InitFaceVaryingSurface(own.face, &own.uv_surface, 0)) return false;
    std::vector<float> points(2 * size_t(own.uv_surface.GetNumPatchPoints()));
    own.uv_surface.PreparePatchPoints(own.cage.uvs, 2, points.data(), 2);
    own.uvs.resize(2 * samples);
    for (size_t i = 0; i < samples; i++)
        own.uv_surface.Evaluate(&own.coords[2 * i], points.data(), 2, &own.uvs[2 * i]);
    return true;
}

bool tsl_patches_cut(tsl_patches *patches, const int *rates, bool to_keep,
                     tsl_limit_patch *patch) try {
    tsl_patches &own = *patches;
    Bfr::Tessellation::Options options;
    options.SetFacetSize(4).PreserveQuads(true);
    Bfr::Tessellation cut(own.surface.GetParameterization(), own.surface.GetFaceSize() + 1, rates,
                          options);
    if (!cut.IsValid()) return false;
    size_t samples = size_t(cut.GetNumCoords());
    own.coords.resize(2 * samples);
    own.facets.resize(4 * size_t(cut.GetNumFacets()));
    cut.GetCoords(own.coords.data());
    cut.GetFacets(own.facets.data());
    if (!to_keep)
        measure(own, samples);
    else if (!keep(own, samples))
        return false;
    *patch = {int(own.controls.size()), int(samples),        cut.GetNumBoundaryCoords(),
              cut.GetNumFacets(),       own.controls.data(), own.facets.data(),
              own.values.data(),        own.values.data(),   own.uvs.data()};
    return true;
} catch (...) {
    return false;
}

void tsl_patches_close(tsl_patches *patches) { delete patches; }
