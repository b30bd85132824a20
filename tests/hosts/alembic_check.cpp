// Reads the files of alembic_files.lua with the Alembic library, as each target program would.
#include <Alembic/AbcCoreOgawa/All.h>
#include <Alembic/AbcGeom/All.h>

#include <iostream>

using namespace Alembic::AbcGeom;

static std::string file;
static int checks, failures;

static void near(double actual, double expected, double tolerance, const char *what) {
    checks++;
    if (!(std::fabs(actual - expected) <= tolerance) && failures++ < 20)
        std::cout << file << ": " << what << " is " << actual << ", not " << expected << "\n";
}
#define EQUAL(actual, expected) near(actual, expected, 0, #actual)
#define NEAR(actual, expected, tolerance) near(actual, expected, tolerance, #actual)

static IObject top_of(const std::string &path) {
    return IArchive(Alembic::AbcCoreOgawa::ReadArchive(), file = path).getTop().getChild(0);
}

// The target's units in a metre, those of its widths, and its axes for up and for forward.
struct Target {
    std::string recipe;
    double unit, width_unit;
    int up, forward;
};

static void check_hair(const std::string &folder, const Target &target, size_t hairs) {
    bool unreal = target.recipe == "unreal", unity = target.recipe == "unity";
    IXform xform(top_of(folder + target.recipe + (hairs == 200 ? "/hair.abc" : "/hair_lod1.abc")));
    ICurvesSchema curves = ICurves(xform, "hair").getSchema();
    size_t count = hairs + (unreal ? 10 : 0);
    EQUAL(xform.getSchema().isConstantIdentity(), true);
    EQUAL(IInt16Property(xform.getSchema().getUserProperties(), "groom_version_major").getValue(),
          1);
    EQUAL(curves.getTopologyVariance(), kHomogeneousTopology);
    EQUAL(curves.getNumSamples(), unreal ? 49 : 98);
    NEAR(curves.getTimeSampling()->getSampleTime(3), unreal ? 3 / 24.0 : 1.25 / 24, 1e-12);

    ICompoundProperty extra = curves.getArbGeomParams();
    auto first = curves.getValue();
    auto widths = curves.getWidthsParam().getExpandedValue().getVals();
    auto uvs = curves.getUVsParam().getExpandedValue().getVals();
    auto root_uvs = IV2fGeomParam(extra, "groom_root_uv").getExpandedValue().getVals();
    auto colors = IC3fGeomParam(extra, "groom_color").getExpandedValue().getVals();
    auto groups = IInt32GeomParam(extra, "groom_group_id").getExpandedValue().getVals();
    EQUAL(first.getType(), kLinear);
    EQUAL(first.getNumCurves(), count);
    EQUAL(curves.getUVsParam().getScope(), unity ? kVertexScope : kUniformScope);
    EQUAL(uvs->size(), unity ? 5 * count : count);
    EQUAL(widths->size(), 5 * count);
    EQUAL(extra.getPropertyHeader("groom_guide") != nullptr, unreal);
    for (size_t i = 0; i < count; i++) {
        const V3f *points = first.getPositions()->get() + 5 * i;
        EQUAL((*first.getCurvesNumVertices())[i], 5);
        NEAR(points[4][target.up] / target.unit, 0.1, 1e-6);
        NEAR((*root_uvs)[i].x, points[0].x / target.unit / 0.2, 1e-5);
        NEAR((*uvs)[unity ? 5 * i + 3 : i].y, -points[0][target.forward] / target.unit / 0.2, 1e-5);
        EQUAL((*groups)[i], 2);
        if (unreal)
            EQUAL((*IInt32GeomParam(extra, "groom_guide").getExpandedValue().getVals())[i],
                  i >= hairs);
        if (i >= hairs) continue;
        NEAR((*widths)[5 * i] / target.width_unit, 8e-5 * 200 / hairs, 1e-9);
        NEAR((*widths)[5 * i + 4] / target.width_unit, 2e-5 * 200 / hairs, 1e-9);
        NEAR(((*colors)[5 * i + 2] - C3f(0.5, 0.25, 0.5)).length(), 0, 1e-6);
    }
    for (double seconds : {1.0, 1.75}) {
        auto sample = curves.getValue(ISampleSelector(seconds));
        for (size_t k = 0; k < 5 * count; k++) {
            V3f point = (*sample.getPositions())[k], travel = point - (*first.getPositions())[k];
            NEAR(travel[target.forward] / target.unit, 20 * seconds, 1e-5);
            NEAR((*sample.getVelocities())[k][target.forward] / target.unit, 20, 1e-3);
            EQUAL(sample.getSelfBounds().intersects(V3d(point)), true);
        }
    }
}

// Alembic's faces wind clockwise, so by the right-hand rule the floor's points down.
static void check_body(const std::string &path) {
    IPolyMeshSchema mesh = IPolyMesh(top_of(path), "mesh").getSchema();
    auto sample = mesh.getValue(ISampleSelector(1.0));
    auto uvs = mesh.getUVsParam().getExpandedValue().getVals();
    V3f corners[4];
    EQUAL((*sample.getFaceCounts())[0], 4);
    for (size_t c = 0; c < 4; c++) {
        corners[c] = (*sample.getPositions())[(*sample.getFaceIndices())[c]];
        NEAR((*uvs)[c].y, (20 - corners[c].z) / 0.2, 1e-4);
    }
    NEAR((corners[1] - corners[0]).cross(corners[2] - corners[0]).y, -0.04, 1e-5);
}

// Evaluates the curve from the file's own knots, by de Boor's rule.
static void check_cubic(const std::string &path) {
    auto sample = ICurves(top_of(path), "hair").getSchema().getValue();
    size_t count = sample.getPositions()->size();
    const float *knots = sample.getKnots()->get();
    EQUAL(sample.getType(), kCubic);
    EQUAL(sample.getBasis(), kBsplineBasis);
    EQUAL(sample.getWrap(), kNonPeriodic);
    EQUAL(sample.getKnots()->size(), count + 4);
    EQUAL(count < 30, true);
    for (int k = 0; k < 100; k++) {
        double u = knots[3] + (knots[count] - knots[3]) * k / 99;
        size_t span = 3;
        while (span + 1 < count && knots[span + 1] <= u) span++;
        V3d d[4];
        for (size_t j = 0; j < 4; j++) d[j] = (*sample.getPositions())[span - 3 + j];
        for (size_t round = 1; round < 4; round++)
            for (size_t j = 3; j >= round; j--) {
                double from = knots[span - 3 + j], to = knots[span + 1 + j - round];
                d[j] = d[j - 1] + (d[j] - d[j - 1]) * ((u - from) / (to - from));
            }
        NEAR((d[3] - V3d(0.01 * cos(k / 8.0), k / 1000.0, 0.01 * sin(k / 8.0))).length(), 0, 1e-4);
    }
}

int main(int count, char **words) {
    const std::string folder = std::string(words[1]) + "/";
    const Target targets[] = {{"alembic", 1, 1, 1, 2},
                              {"blender", 1, 1, 1, 2},
                              {"houdini", 1, 1, 1, 2},
                              {"unity", 1, 100, 1, 2},
                              {"unreal", 100, 100, 2, 1}};
    for (const Target &target : targets)
        check_hair(folder, target, 200), check_hair(folder, target, 50);
    check_body(folder + "houdini/body.abc");
    check_cubic(folder + "cubic.abc");
    std::cout << "Alembic " << Alembic::AbcCoreAbstract::GetLibraryVersionShort() << ": "
              << failures << " of " << checks << " values are wrong\n";
    return failures != 0;
}
