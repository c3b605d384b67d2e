// Keeps savekit's files in IndexedDB. Link a game with:
//     -sFORCE_FILESYSTEM=1 --pre-js savekit.js
//
// Stored files are in memory before main() runs. Whatever the library then changes goes back in
// one transaction, so the store moves from one whole state to the next. If that fails, memory is
// put back to what the store holds.
//
// Emscripten's IDBFS is not used: it mirrors a whole folder, so one tab erases another's saves, and
// it does not ask the browser to flush.
//
// A build system may name this file more than once in a link.
var savekitStore = savekitStore || (() => {
  // As in web.c.
  const STORED = 0, UNDER_WAY = -1, OVER_QUOTA = -2, OVERTAKEN = -3, UNAVAILABLE = -4;

  // Both are keyed by path. A stamp is new with each write, which shows another tab's changes.
  const TABLES = ['contents', 'stamps'];

  let database = null;
  let state = UNDER_WAY;
  let stamps = new Map();
  const changedPaths = new Set();
  const outcomes = new Map();
  const waitingTickets = [];
  let lastTicket = 0;
  let flushing = false;

  const answerTo = (request) => new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });

  const exists = (path) => FS.analyzePath(path).exists;

  async function connect() {
    if (!database) {
      const request = indexedDB.open(Module['savekitDatabase'] || 'savekit', 1);
      request.onupgradeneeded = () => TABLES.forEach((t) => request.result.createObjectStore(t));
      const opened = await answerTo(request);
      opened.onclose = opened.onversionchange = () => {
        opened.close();
        database = null;
      };
      database = opened;
    }
    return database;
  }

  // Makes memory match the store, dropping changes that have not reached it.
  async function restore() {
    try {
      const transaction = (await connect()).transaction(TABLES);
      const [paths, storedStamps, contents] = await Promise.all([
        transaction.objectStore('stamps').getAllKeys(),
        transaction.objectStore('stamps').getAll(),
        transaction.objectStore('contents').getAll(),
      ].map(answerTo));
      const stored = new Map(paths.map((path, i) => [path, storedStamps[i]]));
      const isCurrent = (path) => !changedPaths.has(path) && stored.get(path) === stamps.get(path);
      for (const path of [...stamps.keys(), ...changedPaths]) {
        if (!isCurrent(path) && exists(path)) {
          FS.unlink(path);
        }
      }
      paths.forEach((path, i) => {
        if (!isCurrent(path)) {
          FS.mkdirTree(PATH.dirname(path));
          FS.writeFile(path, contents[i], {canOwn: true});
        }
      });
      stamps = stored;
      state = STORED;
    } catch (error) {
      err('savekit: ' + error);
      state = UNAVAILABLE;
    }
    changedPaths.clear();
  }

  // Resolves to the outcome, once the browser says that the transaction is on the disk.
  function commit(connection, paths) {
    const transaction = connection.transaction(TABLES, 'readwrite', {durability: 'strict'});
    const [contentTable, stampTable] = TABLES.map((name) => transaction.objectStore(name));
    const newStamps = new Map(stamps);
    let overtaken = false;
    try {
      for (const path of paths) {
        stampTable.get(path).onsuccess = (event) => {
          if (event.target.result !== stamps.get(path)) {
            overtaken = true;
            transaction.abort();
          }
        };
        if (exists(path)) {
          newStamps.set(path, crypto.getRandomValues(new Uint32Array(4)).join());
          contentTable.put(FS.readFile(path), path);
          stampTable.put(newStamps.get(path), path);
        } else {
          newStamps.delete(path);
          contentTable.delete(path);
          stampTable.delete(path);
        }
      }
    } catch (error) {
      // Left alone, the transaction would commit the part that was queued.
      transaction.abort();
      throw error;
    }
    return new Promise((resolve, reject) => {
      transaction.oncomplete = () => {
        stamps = newStamps;
        resolve(STORED);
      };
      transaction.onabort = () => overtaken ? resolve(OVERTAKEN) : reject(transaction.error);
    });
  }

  async function flushOnce() {
    let tickets = [];
    let paths = [];
    let outcome;
    try {
      const connection = await connect();
      tickets = waitingTickets.splice(0);
      paths = [...changedPaths];
      changedPaths.clear();
      outcome = await commit(connection, paths);
    } catch (error) {
      outcome = error && error.name === 'QuotaExceededError' ? OVER_QUOTA : UNAVAILABLE;
    }
    if (outcome !== STORED) {
      paths.forEach((path) => changedPaths.add(path));
      await restore();
      // What the game changed meanwhile built on the lost changes, and has gone with them.
      tickets.push(...waitingTickets.splice(0));
    }
    tickets.forEach((ticket) => outcomes.set(ticket, outcome));
  }

  // Starts only when the game has returned to the browser, so never inside one of its calls.
  function flushSoon() {
    if (!flushing) {
      flushing = true;
      Promise.resolve().then(async () => {
        while (changedPaths.size || waitingTickets.length) {
          await flushOnce();
        }
        flushing = false;
      });
    }
  }

  Module['preRun'] = [].concat(Module['preRun'] || [], () => {
    Module['addRunDependency']('savekit');
    restore().then(() => Module['removeRunDependency']('savekit'));
  });

  return {
    state: () => state,
    changed(path) {
      changedPaths.add(PATH_FS.resolve(path));
      flushSoon();
    },
    ticket() {
      waitingTickets.push(++lastTicket);
      flushSoon();
      return lastTicket;
    },
    outcome(ticket) {
      const outcome = outcomes.has(ticket) ? outcomes.get(ticket) : UNDER_WAY;
      outcomes.delete(ticket);
      return outcome;
    },
  };
})();
