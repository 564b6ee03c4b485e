/** A bar drawn to an eighth of a cell, `width` cells long for the largest count. Any count above zero shows. */
export function bar(count: number, largest: number, width: number): string {
  if (count <= 0) return "";
  const eighths = Math.max(1, Math.round((count / largest) * width * 8));
  return "█".repeat(Math.floor(eighths / 8)) + " ▏▎▍▌▋▊▉".charAt(eighths % 8).trim();
}
