export {
  VRMAimConstraint,
  VRMNodeConstraintManager,
  VRMRollConstraint,
  VRMRotationConstraint,
} from "@pixiv/three-vrm-node-constraint";
export {
  VRMSpringBoneCollider,
  VRMSpringBoneColliderShapeCapsule,
  VRMSpringBoneColliderShapePlane,
  VRMSpringBoneColliderShapeSphere,
  VRMSpringBoneJoint,
  VRMSpringBoneManager,
} from "@pixiv/three-vrm-springbone";
