/** Reads every page of a list. */
export async function fetchAllPages<Page extends { next: string | null }, Row>(
  read: (input: { after: string; limit: number }) => Promise<Page>,
  getRows: (page: Page) => Row[],
): Promise<Row[]> {
  const rows: Row[] = [];
  for (let after: string | null = ''; after !== null;) {
    const page = await read({ after, limit: 1_000 });
    rows.push(...getRows(page));
    after = page.next;
  }
  return rows;
}
