// A small rollback game, with a bug. It writes dumps, and it is an engine.
//
//   node ships.js play FILE    play a match, and write its dump
//   node ships.js lag FILE     the same, but guess that no inputs come, and roll back when they do
//   node ships.js engine       answer the line protocol
'use strict';
const fs = require('node:fs');
const readline = require('node:readline');

const RELOAD = 12; // ticks

class Game {
  constructor({ seed = 1, ships = 3 } = {}) {
    this.state = { tick: 0, rng: seed, ships: [], torpedoes: [] };
    for (let i = 1; i <= ships; i++) {
      this.state.ships.push({ id: `s${i}`, pos: { x: 40 * i }, speed: 0.25 * i, hull: 100 });
    }
    this.reloading = new Map(); // The bug: save leaves this out.
  }

  random(limit) {
    this.state.rng = (this.state.rng * 48271) % 2147483647;
    return this.state.rng % limit;
  }

  step(inputs) {
    const state = this.state;
    state.tick++;
    for (const input of inputs) this.obey(input);
    for (const ship of state.ships) {
      ship.pos.x += ship.speed;
      this.reloading.set(ship.id, Math.max(0, (this.reloading.get(ship.id) ?? 0) - 1));
    }
    for (const torpedo of state.torpedoes) {
      torpedo.fuse--;
      if (torpedo.fuse === 0) this.ship(torpedo.target).hull -= 1 + this.random(5);
    }
    state.torpedoes = state.torpedoes.filter((torpedo) => torpedo.fuse > 0);
  }

  obey({ ship, speed, fire }) {
    if (speed !== undefined) this.ship(ship).speed = speed;
    if (fire && !this.reloading.get(ship)) {
      this.reloading.set(ship, RELOAD);
      this.state.torpedoes.push({ id: `${ship}@${this.state.tick}`, target: fire, fuse: 5 });
    }
  }

  ship(id) {
    return this.state.ships.find((ship) => ship.id === id);
  }

  save() {
    return JSON.stringify(this.state);
  }

  restore(saved) {
    this.state = JSON.parse(saved);
  }
}

function inputsOf(tick) {
  const inputs = [];
  if (tick % 7 === 0) inputs.push({ ship: `s${1 + (tick % 3)}`, speed: (tick % 5) / 4 });
  if (tick >= 40 && tick % 10 === 0) inputs.push({ ship: 's1', fire: 's2' });
  return inputs;
}

function play(file, lags) {
  const setup = { seed: 7, ships: 3 };
  const game = new Game(setup);
  const lines = [JSON.stringify({ setup, ...game.state })];
  const step = (inputs) => {
    game.step(inputs);
    lines.push(JSON.stringify({ ...game.state, inputs }));
  };
  for (let tick = 1; tick <= 200; tick++) {
    if (lags && inputsOf(tick).length > 0) {
      const saved = game.save();
      for (let ahead = 0; ahead < 3 && tick + ahead <= 200; ahead++) step([]);
      game.restore(saved);
    }
    step(inputsOf(tick));
  }
  fs.writeFileSync(file, lines.join('\n') + '\n');
}

function serve() {
  let game;
  const requests = {
    open({ setup }) {
      game = new Game(setup);
      return { protocol: 2, can: ['save'], state: game.state };
    },
    step({ orders }) {
      game.step(orders);
      return { state: game.state };
    },
    save() {
      return { saved: game.save() };
    },
    restore({ saved }) {
      game.restore(saved);
      return { state: game.state };
    },
  };
  readline.createInterface({ input: process.stdin }).on('line', (line) => {
    const request = JSON.parse(line);
    const answer = requests[request.op] ?? (() => ({ error: `there is no request ${request.op}` }));
    console.log(JSON.stringify(answer(request)));
  });
}

const [command, file] = process.argv.slice(2);
if (command === 'engine') {
  serve();
} else {
  play(file, command === 'lag');
}
