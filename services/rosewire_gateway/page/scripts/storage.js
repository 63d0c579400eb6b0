// What the browser keeps. Where it refuses to, things last as long as the page.

/** `area` is "localStorage" or "sessionStorage". Gives `read` and `write` for one list. */
export function storedList(area, key) {
  let unsaved = null;
  return {
    read() {
      try {
        const list = unsaved ?? JSON.parse(window[area].getItem(key));
        return Array.isArray(list) ? list : [];
      } catch {
        return [];
      }
    },
    write(list) {
      try {
        window[area].setItem(key, JSON.stringify(list));
        unsaved = null;
      } catch {
        unsaved = list;
      }
    },
  };
}
