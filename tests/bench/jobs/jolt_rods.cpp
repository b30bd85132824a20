// The job of rods.lua in Jolt Physics' Cosserat rods, on one thread. It prints the greatest stretch
// of any strand and the mean height of the tips at the end.
//
//   jolt_rods STEPS_A_SECOND COMPLIANCE
#include <Jolt/Jolt.h>

#include <Jolt/Core/Factory.h>
#include <Jolt/Core/JobSystemSingleThreaded.h>
#include <Jolt/Core/TempAllocator.h>
#include <Jolt/Physics/Body/BodyCreationSettings.h>
#include <Jolt/Physics/Collision/Shape/SphereShape.h>
#include <Jolt/Physics/PhysicsSystem.h>
#include <Jolt/Physics/SoftBody/SoftBodyCreationSettings.h>
#include <Jolt/Physics/SoftBody/SoftBodyMotionProperties.h>
#include <Jolt/RegisterTypes.h>

#include <cstdio>

using namespace JPH;

const int STRANDS = 1000, POINTS = 24, RATE = 48, SECONDS = 2;
const float RADIUS = 0.095f, LENGTH = 0.25f;

struct OneLayer : BroadPhaseLayerInterface {
    uint GetNumBroadPhaseLayers() const override { return 1; }
    BroadPhaseLayer GetBroadPhaseLayer(ObjectLayer) const override { return BroadPhaseLayer(0); }
};

// The first two points of each strand are driven, which clamps it.
static Ref<SoftBodySharedSettings> spikes(float compliance) {
    Ref<SoftBodySharedSettings> hair = new SoftBodySharedSettings;
    for (int i = 0; i < STRANDS; i++) {
        float y = 1 - (i + 0.5f) / STRANDS, across = sqrtf(1 - y * y);
        Vec3 out(across * cosf(2.39996f * i), y, across * sinf(2.39996f * i));
        for (int k = 0; k < POINTS; k++) {
            SoftBodySharedSettings::Vertex vertex;
            (out * (RADIUS + LENGTH * k / (POINTS - 1))).StoreFloat3(&vertex.mPosition);
            vertex.mInvMass = k < 2 ? 0 : 1;
            hair->mVertices.push_back(vertex);
            int point = i * POINTS + k, rod = point - i - 1;
            if (k > 0) hair->mRodStretchShearConstraints.emplace_back(point - 1, point);
            if (k > 1) hair->mRodBendTwistConstraints.emplace_back(rod - 1, rod, compliance);
        }
    }
    hair->CalculateRodProperties();
    hair->Optimize();
    return hair;
}

int main(int count, char **words) {
    if (count != 3) return fprintf(stderr, "usage: jolt_rods STEPS_A_SECOND COMPLIANCE\n"), 2;
    RegisterDefaultAllocator();
    Factory::sInstance = new Factory;
    RegisterTypes();
    TempAllocatorImpl memory(32 << 20);
    JobSystemSingleThreaded jobs(2048);
    OneLayer layers;
    ObjectVsBroadPhaseLayerFilter broad;
    ObjectLayerPairFilter pairs;
    PhysicsSystem system;
    system.Init(16, 0, 64, 64, layers, broad, pairs);
    BodyInterface &bodies = system.GetBodyInterface();
    BodyID head =
        bodies.CreateAndAddBody(BodyCreationSettings(new SphereShape(RADIUS), RVec3::sZero(),
                                                     Quat::sIdentity(), EMotionType::Kinematic, 0),
                                EActivation::Activate);
    Ref<SoftBodySharedSettings> rest = spikes(strtof(words[2], nullptr));
    SoftBodyCreationSettings settings(rest, RVec3::sZero(), Quat::sIdentity(), 0);
    settings.mNumIterations = atoi(words[1]) / RATE;
    settings.mUpdatePosition = settings.mAllowSleeping = false;
    settings.mVertexRadius = 0.002f, settings.mLinearDamping = 1, settings.mFriction = 0.2f;
    Body *hair = bodies.CreateSoftBody(settings);
    bodies.AddBody(hair->GetID(), EActivation::Activate);
    auto &now = static_cast<SoftBodyMotionProperties *>(hair->GetMotionProperties())->GetVertices();

    float stretch = 0, height = 0;
    for (int step = 1; step <= SECONDS * RATE; step++) {
        float t = float(step) / RATE, swing = sinf(2 * JPH_PI * t) * min(1.f, 2 * t);
        Vec3 shift(0.05f * swing, 0, 0);
        Quat turn = Quat::sRotation(Vec3::sAxisY(), DegreesToRadians(35) * swing);
        bodies.MoveKinematic(head, RVec3(shift), turn, 1.f / RATE);
        for (int root = 0; root < STRANDS * POINTS; root += POINTS)
            for (int k = root; k < root + 2; k++)
                now[k].mVelocity =
                    (shift + turn * Vec3(rest->mVertices[k].mPosition) - now[k].mPosition) * RATE;
        system.Update(1.f / RATE, 1, &memory, &jobs);
        height = 0;
        for (int root = 0; root < STRANDS * POINTS; root += POINTS) {
            float length = 0;
            for (int k = root + 1; k < root + POINTS; k++)
                length += (now[k].mPosition - now[k - 1].mPosition).Length();
            stretch = max(stretch, length / LENGTH - 1);
            height += now[root + POINTS - 1].mPosition.GetY() / STRANDS;
        }
    }
    printf("stretch %.3f%%, tips at %.0f mm\n", 100 * stretch, 1000 * height);
}
