// The plan as a graph, from the top down: each node is below all that it waits for.

const mostNodes = 400;
const box = {height: 52, gap: 8, rise: 30, lane: 6, narrowest: 78, tight: 130, widest: 220};

// drawn returns all nodes; or of too many, those that run or need a person, and the critical path from just before its first open step.
function drawn() {
  const all = [...app.nodes.values()];
  if (all.length <= mostNodes) return all;
  const path = all.filter(n => n.critical).sort((a, b) => a.critical - b.critical);
  const from = Math.max(0, path.findIndex(n => !n.ended) - 2);
  return [...new Set([...all.filter(n => n.needs || n.standing.tone === 'busy'), ...path.slice(from)])].slice(0, mostNodes);
}

// layers gives each node a spot in a layer, and each edge one in every layer that it passes, so that none runs behind a node.
function layers(nodes) {
  const spots = new Map(nodes.map(node => [node.id, {node, above: []}]));
  const after = node => (node.after ?? []).filter(id => spots.has(id)).map(id => spots.get(id));
  const depth = spot => spot.depth ??= Math.max(-1, ...after(spot.node).map(depth)) + 1;
  const joined = new Set(nodes.flatMap(n => after(n).length ? [spots.get(n.id), ...after(n)] : []));
  const all = [], edges = [];
  const put = spot => (all[depth(spot)] ??= []).push(spot);
  for (const spot of spots.values()) {
    if (!joined.has(spot)) continue;
    put(spot);
    for (const from of after(spot.node)) {
      const way = [from];
      for (let d = depth(from) + 1; d < depth(spot); d++) { // edges from one node share a lane
        from.lanes ??= [];
        if (!from.lanes[d]) put(from.lanes[d] = {depth: d, width: box.lane, above: [way.at(-1)]});
        way.push(from.lanes[d]);
      }
      spot.above.push(way.at(-1));
      edges.push([...way, spot]);
    }
  }
  return {all, edges, loose: [...spots.values()].filter(spot => !joined.has(spot))};
}

// layOut makes nodes as wide as the room allows, and centres each layer, with its spots in the order of those above them.
// Nodes without edges fill rows below.
function layOut(nodes, room) {
  const {all, edges, loose} = layers(nodes);
  const fits = layer => {
    const lanes = layer.filter(spot => !spot.node).length;
    return (room + box.gap - lanes * (box.lane + box.gap)) / (layer.length - lanes) - box.gap;
  };
  const nodeWidth = Math.floor(Math.max(box.narrowest, Math.min(box.widest, room / 2 - box.gap, ...all.map(fits))));
  for (const perRow = Math.max(1, Math.floor((room + box.gap) / (nodeWidth + box.gap))); loose.length;) all.push(loose.splice(0, perRow));
  for (const spot of all.flat()) spot.width ??= nodeWidth;
  const widthOf = layer => layer.reduce((sum, spot) => sum + spot.width + box.gap, -box.gap);
  const width = Math.max(0, ...all.map(widthOf));
  const pull = spot => spot.above.reduce((sum, other) => sum + other.x + other.width / 2, 0) / Math.max(1, spot.above.length);
  all.forEach((layer, depth) => {
    let x = Math.max(0, Math.min(width, room) - widthOf(layer)) / 2; // within what shows without scrolling
    for (const spot of layer.sort((a, b) => pull(a) - pull(b))) {
      Object.assign(spot, {x, y: depth * (box.height + box.rise)});
      x += spot.width + box.gap;
    }
  });
  return {spots: all.flat().filter(spot => spot.node), edges, nodeWidth, width, height: all.length * (box.height + box.rise) - box.rise};
}

function edge(way) {
  const from = way[0].node, to = way.at(-1).node, middle = spot => spot.x + spot.width / 2;
  let d = `M${middle(way[0])} ${way[0].y + box.height}`;
  way.slice(1).forEach((spot, i) => {
    const bend = spot.y - box.rise / 2;
    d += `C${middle(way[i])} ${bend} ${middle(spot)} ${bend} ${middle(spot)} ${spot.y}` + (spot.node ? '' : `v${box.height}`);
  });
  const marks = [from.critical && to.critical === from.critical + 1 && 'critical', [from.id, to.id].includes(app.at.task) && 'near'];
  return h('path.edge', {d, class: marks.filter(Boolean).join(' ')});
}

function graphView() {
  const nodes = drawn();
  const beside = app.at.task && innerWidth >= 1000; // as the styles have it
  const g = layOut(nodes, document.documentElement.clientWidth * (beside ? 0.55 : 1) - (beside ? 56 : 36));
  const draw = ({node, x, y, width}) => taskLink('a.node', node,
    {class: `is-${node.standing.tone}${node.critical ? ' critical' : ''}`, title: node.title, style: `left: ${x}px; top: ${y}px; width: ${width}px; height: ${box.height}px`},
    h('span.title', {}, h('span.id', {}, node.id), ' ', titleOf(node)), ' ',
    h('span.foot', {}, words(node.standing), node.critical && h('span.star', {role: 'img', 'aria-label': 'on the critical path'}, '★')),
    node.after && h('span.unseen', {}, ` after ${node.after.join(', ')}`));
  return [
    h('p.legend.faint', {}, h('span', {}, '★ critical path'), h('span', {}, '◆ checkpoint'), h('span', {}, '■ gate'),
      nodes.length < app.nodes.size && h('span', {}, `Of ${app.nodes.size} nodes, this has those that run or need you, and the next steps of the critical path. Tasks lists all.`)),
    scroller('div', 'The graph', h('div.graph', {class: g.nodeWidth < box.tight && 'tight', style: `width: ${g.width}px; height: ${g.height}px`},
      h('svg', {width: g.width, height: g.height, 'aria-hidden': 'true'}, g.edges.map(edge)),
      g.spots.map(draw))),
  ];
}
