// What tmux itself costs under bench.mjs's busy workload, with no monitor.
import { startWorkload, usage } from "./harness.mjs";

const workload = startWorkload(50);
workload.busy();
const { cpu } = await usage(0, workload, { bytes: 0 }, 6);
console.log(`busy_cpu with no monitor: ${cpu.toFixed(1)} ms/s`);
process.exit(0);
