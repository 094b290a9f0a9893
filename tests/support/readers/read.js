// Answers each line of JSON on standard input with one: validates a .glb file, and plays mixes of its clips in three.js.
import { readFileSync } from "node:fs";
import { createInterface } from "node:readline";
import validator from "gltf-validator";
import { AnimationMixer, AnimationUtils, AnimationClip, LoopOnce, Vector3 } from "three";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";

async function answer(request) {
  const bytes = new Uint8Array(readFileSync(request.file));
  const { issues } = await validator.validateBytes(bytes);
  const loader = new GLTFLoader().register(() => ({ name: "no pictures", loadTexture: async () => null }));
  const { scene, animations, parser } = await loader.parseAsync(bytes.slice().buffer, "");

  if (request.library) {
    const shared = await loader.parseAsync(new Uint8Array(readFileSync(request.library)).slice().buffer, "");
    animations.push(...shared.animations);
  }

  const named = {};
  const meshes = [];
  scene.traverse((node) => {
    const index = parser.associations.get(node)?.nodes;
    if (node.isBone) named[parser.json.nodes[index].name] = node;
    if (node.isMesh) meshes.push(node);
  });

  // A mesh of several materials is a group of meshes, and only the group is a node of the file.
  function nameOf(mesh) {
    const index = parser.associations.get(mesh)?.nodes;
    return index === undefined ? nameOf(mesh.parent) : parser.json.nodes[index].name;
  }

  // The rest pose as a clip, which is what an additive layer is measured from.
  function additive(clip) {
    const rest = clip.tracks.map((track) => {
      const [, node, field] = track.name.match(/(.*)\.(\w+)$/);
      return new track.constructor(track.name, [0], scene.getObjectByName(node)[field].toArray());
    });
    return AnimationUtils.makeClipAdditive(clip.clone(), 0, new AnimationClip("rest", 1, rest));
  }

  function play({ clips, times, vertices }) {
    const mixer = new AnimationMixer(scene);
    const actions = clips.map(({ name, weight, add }) => {
      const clip = animations.find((each) => each.name === name);
      return mixer.clipAction(add ? additive(clip) : clip).setEffectiveWeight(weight).setLoop(LoopOnce);
    });
    const frames = times.map((time) => {
      for (const action of actions) Object.assign(action.play(), { time, paused: true });
      mixer.update(0);
      scene.updateMatrixWorld(true);
      const points = (mesh) =>
        Array.from({ length: mesh.geometry.attributes.position.count }, (_, index) =>
          mesh.getVertexPosition(index, new Vector3()).applyMatrix4(mesh.matrixWorld).toArray(),
        );
      return {
        joints: Object.values(named).map((bone) => bone.matrixWorld.toArray()),
        vertices: vertices ? meshes.flatMap(points) : [],
      };
    });
    mixer.stopAllAction();
    return frames;
  }

  // What each vertex multiplies its material's colour and alpha by.
  function tints({ geometry, material }) {
    const { color, position } = geometry.attributes;
    const channel = (index, at) => (color && at < color.itemSize ? color.getComponent(index, at) : 1);
    const rows = Array.from({ length: position.count }, (_, index) => [0, 1, 2, 3].map((at) => channel(index, at)));
    return [material.name, rows];
  }

  const counts = meshes.map((mesh) => [nameOf(mesh), mesh.geometry.attributes.position.count]);
  const errors = issues.messages.filter((each) => each.severity === 0);
  const plays = request.plays.map(play);
  return { errors, names: Object.keys(named), counts, plays, tints: request.tints && meshes.map(tints) };
}

console.log = console.error; // standard output carries nothing but answers
for await (const line of createInterface({ input: process.stdin })) {
  const reply = await answer(JSON.parse(line)).catch((error) => ({ errors: [String(error?.stack ?? error)] }));
  process.stdout.write(`${JSON.stringify(reply)}\n`);
}
