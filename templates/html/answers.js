// Marking an answer: the words that differ from the other side's, and the claims that the judge could not support.
// A range is [start, end) in the answer's text.

const MOST_DIFF_CELLS = 4e6;
const LEAST_SHARED = 0.3; // under this share of words an answer was rewritten, and marks would be noise

// Scripts without spaces are compared by character.
const WORD = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]|[\p{L}\p{M}\p{N}]+|\S/gu;

/** For each of two lists, which items are in a longest common subsequence. */
function sharedItems(a, b) {
  const shared = [a, b].map((items) => new Uint8Array(items.length));
  let [start, endA, endB] = [0, a.length, b.length];
  for (; start < endA && start < endB && a[start] === b[start]; start++) shared[0][start] = shared[1][start] = 1;
  while (endA > start && endB > start && a[endA - 1] === b[endB - 1]) shared[0][--endA] = shared[1][--endB] = 1;
  const [rows, columns] = [endA - start, endB - start];
  if (rows * columns > MOST_DIFF_CELLS) return shared;

  const longest = Array.from({ length: rows + 1 }, () => new Uint16Array(columns + 1));
  for (let i = rows - 1; i >= 0; i--) {
    for (let j = columns - 1; j >= 0; j--) {
      const same = a[start + i] === b[start + j];
      longest[i][j] = same ? longest[i + 1][j + 1] + 1 : Math.max(longest[i + 1][j], longest[i][j + 1]);
    }
  }
  for (let i = 0, j = 0; i < rows && j < columns; ) {
    if (a[start + i] === b[start + j]) shared[0][start + i++] = shared[1][start + j++] = 1;
    else if (longest[i + 1][j] >= longest[i][j + 1]) i++;
    else j++;
  }
  return shared;
}

/** The ranges that only the first text has, and those that only the second has; null if they share too little. */
function differingRanges(...texts) {
  const words = texts.map((text) => [...text.matchAll(WORD)]);
  const shared = sharedItems(...words.map((side) => side.map(([word]) => word)));
  const inBoth = shared[0].reduce((sum, flag) => sum + flag, 0);
  if (inBoth < LEAST_SHARED * Math.min(...words.map((side) => side.length))) return null;
  return words.map((side, which) => {
    const ranges = [];
    side.forEach((word, index) => {
      if (shared[which][index]) return;
      if (index === 0 || shared[which][index - 1]) ranges.push([word.index]);
      ranges.at(-1)[1] = word.index + word[0].length;
    });
    return ranges;
  });
}

/** Where a claim stands in the answer, whatever its case and punctuation; null if the judge reworded it. */
function claimRange(answer, claim) {
  const wordsOf = (text) => [...text.matchAll(WORD)].filter(([word]) => /[\p{L}\p{N}]/u.test(word));
  const [words, wanted] = [wordsOf(answer), wordsOf(claim).map(([word]) => word.toLowerCase())];
  const first = words.findIndex((_, at) => wanted.every((word, i) => words[at + i]?.[0].toLowerCase() === word));
  if (first < 0 || !wanted.length) return null;
  const last = words[first + wanted.length - 1];
  return [words[first].index, last.index + last[0].length];
}

/** `text` as nodes, with `changed` in elements named `tag` and `faults`, each [start, end, why], in marks. */
function markedAnswer(text, tag, changed, faults) {
  const marks = new Uint16Array(text.length); // the lowest bit is a change, and the others number a fault
  for (const [start, end] of changed) marks.fill(1, start, end);
  faults.forEach(([start, end], index) => {
    for (let at = start; at < end; at++) marks[at] = (marks[at] & 1) | ((index + 1) << 1);
  });
  const nodes = [];
  for (let start = 0, end = 0; start < text.length; start = end) {
    while (end < text.length && marks[end] === marks[start]) end++;
    const part = marks[start] & 1 ? html(tag, {}, text.slice(start, end)) : text.slice(start, end);
    const fault = faults[(marks[start] >> 1) - 1];
    nodes.push(fault ? html("mark", { title: fault[2] }, part) : part);
  }
  return nodes;
}
