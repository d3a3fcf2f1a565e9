// An answer is an entry of its own among the notes, so that two people's answers to one note merge.

export const isAnswer = (entry) => typeof entry.answer_to === "string";

/** `{note, answers}` for each note that is not deleted. An answer whose note is gone stands as a note. */
export function threadsOf(entries) {
  const said = entries.filter((entry) => !entry.deleted);
  const threads = said.filter((entry) => !isAnswer(entry)).map((note) => ({ note, answers: [] }));
  const byId = new Map(
    threads.flatMap((each) => [...(each.note.replaces ?? []), each.note.id].map((id) => [id, each])),
  );
  for (const answer of said.filter(isAnswer)) {
    if (byId.has(answer.answer_to)) byId.get(answer.answer_to).answers.push(answer);
    else threads.push({ note: answer, answers: [] });
  }
  return threads;
}

export const openNotesOf = (entries) => threadsOf(entries).flatMap(({ note }) => (note.resolved ? [] : [note]));
