// The 3D view. Metres, with z up; a pose is [x, y, z, qw, qx, qy, qz]. It draws only when something has changed.

import { CSS2DObject, CSS2DRenderer, OrbitControls, THREE } from "./three.js";

const INTENT = 0x1d4ed8;
const GHOST_OPACITY = 0.3;
const SOFTWARE_FRAME_MS = 300; // Without a GPU, drawing takes CPU time from the robots.
const FROM_THE_FRONT = [1, -0.3, 0.9];
const FROM_THE_SIDE = [-0.45, -0.85, 0.9];

// Sizes are MuJoCo's: half extents, or a radius and a half length along z.
const SHAPES = {
  box: ([x, y, z]) => new THREE.BoxGeometry(2 * x, 2 * y, 2 * z),
  sphere: ([radius]) => new THREE.SphereGeometry(radius, 20, 12),
  ellipsoid: (radii) => new THREE.SphereGeometry(1, 20, 12).scale(...radii),
  cylinder: ([radius, half]) => new THREE.CylinderGeometry(radius, radius, 2 * half, 24).rotateX(Math.PI / 2),
  capsule: ([radius, half]) => new THREE.CapsuleGeometry(radius, 2 * half, 5, 14).rotateX(Math.PI / 2),
  mesh(_, points, triangles) {
    const geometry = new THREE.BufferGeometry().setAttribute("position", new THREE.Float32BufferAttribute(points, 3));
    geometry.setIndex(triangles).computeVertexNormals();
    return geometry;
  },
};

function place(object, [x, y, z, w, i, j, k]) {
  object.position.set(x, y, z);
  object.quaternion.set(i, j, k, w).normalize();
  return object;
}

function part(solids, fade = 1) {
  const group = new THREE.Group();
  for (const [shape, size, pose, [red, green, blue, alpha], ...mesh] of solids) {
    const color = new THREE.Color().setRGB(red, green, blue, THREE.SRGBColorSpace);
    const opacity = alpha * fade;
    const material = new THREE.MeshLambertMaterial({ color, opacity, transparent: opacity < 1, depthWrite: opacity === 1 });
    group.add(place(new THREE.Mesh(SHAPES[shape](size, ...mesh), material), pose));
  }
  return group;
}

function line(points, color) {
  const geometry = new THREE.BufferGeometry().setFromPoints(points.map((point) => new THREE.Vector3(...point)));
  return new THREE.Line(geometry, new THREE.LineBasicMaterial({ color }));
}

function outline([[x, y], [depth, width]]) {
  const corners = [[1, 1], [1, -1], [-1, -1], [-1, 1], [1, 1]];
  return line(corners.map(([along, across]) => [x + (along * depth) / 2, y + (across * width) / 2, 0.003]), 0x667085);
}

function label([text, point, kind]) {
  const made = new CSS2DObject(Object.assign(document.createElement("span"), { className: `label ${kind}`, textContent: text }));
  made.position.set(...point);
  made.center.set(0.5, 1.4);
  return made;
}

// Of labels that overlap, only the highest thing's is shown. Zooming in shows the rest.
function thin(labels) {
  const shown = [];
  const boxes = labels.toSorted((a, b) => b.position.z - a.position.z).map(({ element }) => [element, element.getBoundingClientRect()]);
  for (const [element, a] of boxes) {
    const crowded = shown.some((b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom);
    element.classList.toggle("crowded", crowded);
    if (!crowded) shown.push(a);
  }
}

function dispose(group) {
  group.traverse((object) => {
    object.geometry?.dispose();
    object.material?.dispose();
  });
  return group;
}

function refill(group, children) {
  dispose(group);
  group.clear();
  for (const child of children) group.add(child);
}

function drawsInSoftware() {
  const gl = document.createElement("canvas").getContext("webgl2");
  const name = gl?.getParameter(gl.getExtension("WEBGL_debug_renderer_info")?.UNMASKED_RENDERER_WEBGL ?? gl.RENDERER);
  return /swiftshader|llvmpipe|software/i.test(name);
}

export class Scene {
  constructor(container) {
    this.software = drawsInSoftware();
    this.renderer = new THREE.WebGLRenderer({ antialias: !this.software, alpha: true });
    this.renderer.setPixelRatio(this.software ? 1 : devicePixelRatio);
    this.names = new CSS2DRenderer();
    this.names.domElement.className = "labels";
    container.append(this.renderer.domElement, this.names.domElement);

    this.camera = new THREE.PerspectiveCamera(40, 1, 0.05, 200);
    this.camera.up.set(0, 0, 1);
    this.controls = new OrbitControls(this.camera, this.renderer.domElement);
    this.controls.addEventListener("change", () => this.redraw());

    const sky = new THREE.HemisphereLight(0xffffff, 0x8a8f99, 1.9);
    const sun = new THREE.DirectionalLight(0xffffff, 1.5);
    sky.position.set(0, 0, 1);
    sun.position.set(1, -2, 3);
    this.groups = Object.fromEntries(["grid", "parts", "labels", "rooms", "intents"].map((name) => [name, new THREE.Group()]));
    this.world = new THREE.Scene().add(sky, sun, ...Object.values(this.groups));
    this.framed = null;

    new ResizeObserver(() => this.resize(container)).observe(container);
    this.resize(container);
  }

  update(state, news) {
    const { parts, rooms, intents } = this.groups;
    const reshaped = Object.keys(news).filter((section) => section.startsWith("solids:"));
    for (const section of reshaped) {
      const name = section.slice("solids:".length);
      for (const old of parts.children.filter((each) => each.name === name)) parts.remove(dispose(old));
      if (news[section]) parts.add(Object.assign(part(news[section]), { name }));
    }
    if (reshaped.length || news.poses) parts.children.forEach((each) => place(each, state.poses[each.name]));
    if (news.labels) this.newLabels = state.labels; // Swapped in at the next drawing, so that there is no gap.
    if (news.rooms) refill(rooms, state.rooms.map(outline));
    if (news.intents) {
      const paths = state.intents.flatMap((intent) => intent.paths).map((path) => line(path, INTENT));
      const ghosts = state.intents.flatMap((intent) => intent.placed);
      refill(intents, [...paths, ...ghosts.map(([solids, pose]) => place(part(solids, GHOST_OPACITY), pose))]);
    }
    if (parts.children.length && this.framed !== state.scene.id) this.frame(state.scene);
    if (reshaped.length || news.poses || news.labels || news.intents) {
      this.waiting ||= setTimeout(() => this.redraw(), this.software ? SOFTWARE_FRAME_MS : 0);
    }
  }

  // Fit everything into the view, on a grid of 10 cm or of 1 m.
  frame({ id, tabletop }) {
    this.framed = id;
    const box = new THREE.Box3().setFromObject(this.groups.parts).expandByObject(this.groups.rooms);
    const { center, radius } = box.getBoundingSphere(new THREE.Sphere());
    const distance = (2.5 * radius) / Math.min(this.camera.aspect, 1);
    const direction = new THREE.Vector3(...(tabletop ? FROM_THE_FRONT : FROM_THE_SIDE)).setLength(distance);
    this.camera.position.copy(center).add(direction);
    this.controls.target.copy(center);
    this.controls.update();

    const cell = radius < 1.5 ? 0.1 : 1;
    const cells = 2 * Math.ceil((1.2 * radius) / cell);
    const grid = new THREE.GridHelper(cells * cell, cells, 0xc5ccd6, 0xc5ccd6).rotateX(Math.PI / 2);
    grid.position.set(Math.round(center.x / cell) * cell, Math.round(center.y / cell) * cell, -0.001);
    refill(this.groups.grid, [grid]);
    this.redraw();
  }

  showNames(shown) {
    this.names.domElement.hidden = !shown;
    this.redraw();
  }

  resize({ clientWidth: width, clientHeight: height }) {
    this.camera.aspect = width / height;
    this.camera.updateProjectionMatrix();
    this.renderer.setSize(width, height);
    this.names.setSize(width, height);
    this.redraw();
  }

  redraw() {
    this.waiting = 0;
    this.due ||= requestAnimationFrame(() => {
      this.due = 0;
      if (this.newLabels) refill(this.groups.labels, this.newLabels.map(label));
      this.newLabels = null;
      this.renderer.render(this.world, this.camera);
      this.names.render(this.world, this.camera);
      thin(this.groups.labels.children);
    });
  }
}
