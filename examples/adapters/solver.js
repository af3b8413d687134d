// An adapter in JavaScript: policy iteration for ergodic models, and KL.
// Run it with: structured-rl-check conform -- node solver.js
"use strict";

const dot = (p, v) => p.reduce((sum, chance, y) => sum + chance * v[y], 0);

// Solve g + h = r + Ph with h[0] = 0, by Gauss-Jordan elimination. Column 0 holds g.
function evaluate(transitions, rewards, policy) {
  const rows = policy.map((a, x) => [...transitions[x][a].map((p, y) => (y ? (x === y) - p : 1)), rewards[x][a]]);
  rows.forEach((_, i) => {
    const pivot = rows.reduce((best, row, k) => (k > i && Math.abs(row[i]) > Math.abs(rows[best][i]) ? k : best), i);
    [rows[i], rows[pivot]] = [rows[pivot], rows[i]];
    rows[i] = rows[i].map((value) => value / rows[i][i]);
    rows.forEach((row, k) => k === i || (rows[k] = row.map((value, j) => value - row[i] * rows[i][j])));
  });
  const [gain, ...rest] = rows.map((row) => row.at(-1));
  return { gain, bias: [0, ...rest] };
}

function solve(transitions, rewards, policy = rewards.map(() => 0)) {
  const values = evaluate(transitions, rewards, policy);
  const q = rewards.map((row, x) => row.map((r, a) => r + dot(transitions[x][a], values.bias)));
  const gaps = q.map((row) => row.map((value) => Math.max(...row) - value));
  const better = policy.map((a, x) => (gaps[x][a] > 1e-9 ? gaps[x].indexOf(0) : a));
  return better.every((a, x) => a === policy[x]) ? { ...values, gaps } : solve(transitions, rewards, better);
}

const operations = {
  gain: (transitions, rewards) => solve(transitions, rewards).gain,
  bias: (transitions, rewards) => solve(transitions, rewards).bias,
  gaps: (transitions, rewards) => solve(transitions, rewards).gaps,
  kl: (p, q) => p.reduce((sum, chance, y) => (chance ? sum + chance * (Math.log(chance) - Math.log(q[y])) : sum), 0),
};

// Everything below is the protocol, and is the same for any adapter.
const hello = () => ({ protocol: 1, operations: Object.keys(operations), arithmetic: "float", domain: "ergodic" });
const spelt = (_, value) => (typeof value === "number" && !Number.isFinite(value) ? String(value) : value);

require("node:readline")
  .createInterface({ input: process.stdin })
  .on("line", (line) => {
    const { id, operation, arguments: given } = JSON.parse(line);
    try {
      console.log(JSON.stringify({ id, result: { hello, ...operations }[operation](...given) }, spelt));
    } catch (error) {
      console.log(JSON.stringify({ id, error: String(error) }));
    }
  });
