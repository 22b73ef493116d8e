// The order of search results. Sphinx alone ranks alike all pages that contain the words.

const wordsOf = (text) =>
  text
    .normalize("NFKD")
    .replace(/\p{Mark}|['’]s\b/gu, "")
    .split(/[^\p{Letter}\p{Number}_]+/u)
    .filter(Boolean);

// Without this, the s of "Sauer's lemma" is a word that a page must have.
var splitQuery = (query) => query.replace(/['’]s\b/g, "").match(/[\p{Letter}\p{Number}_]+/gu) ?? [];

/** The share of a name's words that the query gives, or 0 if the query has any other. */
function likeness(query, name) {
  const stems = (text) => wordsOf(text.toLowerCase()).map((word) => word.replace(/s$/, ""));
  const [wanted, words] = [stems(query), stems(name)];
  return wanted.every((word) => words.includes(word)) ? wanted.length / words.length : 0;
}

var Scorer = {
  // A lesson comes first if its title has the words, and next if one of its index entries does.
  score([page, , , , score]) {
    if (!page.startsWith("notebooks/")) return score;
    const query = new URLSearchParams(location.search).get("q") ?? "";
    const { docnames, titles, indexentries } = Search._index;
    const number = docnames.indexOf(page);
    const entries = Object.keys(indexentries).filter((entry) =>
      indexentries[entry].some(([place]) => place === number),
    );
    const bonus = (share) => (share ? 1 + share : 0);
    const byEntry = Math.max(0, ...entries.map((entry) => likeness(query, entry)));
    return score / 4 + 10 + 100 * bonus(likeness(query, titles[number])) + 30 * bonus(byEntry);
  },
  // Sphinx's usual weights, but that a name in the reference counts for less.
  objNameMatch: 11,
  objPartialMatch: 2,
  objPrio: { 0: 5, 1: 2, 2: -5 },
  objPrioDefault: 0,
  title: 15,
  partialTitle: 7,
  term: 5,
  partialTerm: 2,
};
