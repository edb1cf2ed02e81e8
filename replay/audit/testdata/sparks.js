// A spark burns down only while it is in `lit`, which save leaves out.
// `node sparks.js TICK` prints a dump in which one is lit at that tick.
let s, lit;
const open = () => { s = { tick: 0, sparks: [] }; lit = new Set(); };
function step(orders = []) {
  s.tick++;
  for (const _ of orders) { s.sparks.push({ id: s.tick, left: 3 }); lit.add(s.tick); }
  for (const p of s.sparks) if (lit.has(p.id) && --p.left === 0) lit.delete(p.id);
  s.sparks = s.sparks.filter((p) => p.left > 0);
}
if (process.argv[2] === 'engine') {
  require('readline').createInterface({ input: process.stdin }).on('line', (line) => {
    const r = JSON.parse(line);
    let out = { error: 'unknown request' };
    if (r.op === 'open') { open(); out = { protocol: 2, can: ['save'], state: s }; }
    if (r.op === 'step') { step(r.orders ?? []); out = { state: s }; }
    if (r.op === 'save') out = { saved: JSON.stringify(s) };
    if (r.op === 'restore') { s = JSON.parse(r.saved); out = { state: s }; }
    console.log(JSON.stringify(out));
  });
} else {
  open();
  console.log(JSON.stringify({ ...s, inputs: [] }));
  for (let t = 1; t <= 40; t++) { const inputs = t === Number(process.argv[2]) ? [{ light: 1 }] : []; step(inputs); console.log(JSON.stringify({ ...s, inputs })); }
}
