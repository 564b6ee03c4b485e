// Loaded before yore, so that it takes its pipes for a terminal. Node has no pseudo-terminals of its own.
const [columns, rows] = process.env.TERMINAL_SIZE.split("x").map(Number);
Object.assign(process.stdout, { isTTY: true, columns, rows });
Object.assign(process.stdin, {
  isTTY: true,
  setRawMode(raw) {
    if (process.connected) process.send({ raw });
    return process.stdin;
  },
});
process.on("message", ({ size, crash }) => {
  if (crash) throw new Error(crash);
  if (size) Object.assign(process.stdout, size).emit("resize");
  else process.send({ peakMegabytes: process.resourceUsage().maxRSS / 1024 });
});
process.channel.unref();
