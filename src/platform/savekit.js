// Keeps savekit's files in IndexedDB. Link a game with:
//     -sFORCE_FILESYSTEM=1 --pre-js savekit.js
//
// Stored files are in memory before main() runs. Whatever the library then changes goes back in
// one transaction, so the store moves from one whole state to the next. If that fails, memory is
// put back to what the store holds. While the store cannot even be read, the library's calls fail,
// and it is tried again until it answers.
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

  // The pause before a store that could not be read is tried again. It doubles each time.
  const FIRST_PAUSE_MS = 100, LONGEST_PAUSE_MS = 5000;

  let database = null;
  let state = UNDER_WAY;
  let stamps = new Map();
  // What came of the first reading, until the program has a file system to put files in.
  let firstReading = null;
  // Where memory may differ from the store. Unless the state is STORED, these are to be undone.
  const changedPaths = new Set();
  const outcomes = new Map();
  const waitingTickets = [];
  let lastTicket = 0;
  let working = false;
  let pause = FIRST_PAUSE_MS;
  let retryTimer = 0;

  const answerTo = (request) => new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });

  const exists = (path) => FS.analyzePath(path).exists;

  function disconnect() {
    if (database) {
      database.close();
      database = null;
    }
  }

  async function connect() {
    if (!database) {
      const request = indexedDB.open(Module['savekitDatabase'] || 'savekit', 1);
      request.onupgradeneeded = () => TABLES.forEach((t) => request.result.createObjectStore(t));
      database = await answerTo(request);
      database.onclose = database.onversionchange = disconnect;
    }
    return database;
  }

  const isOverQuota = (error) => error && error.name === 'QuotaExceededError';

  // Resolves to what `use` does. A connection can die without notice, as when WebKit loses its
  // storage process, so a failure gets one more try on a new one.
  async function withConnection(use) {
    for (let tries = 1; ; tries++) {
      try {
        return await use(await connect());
      } catch (error) {
        disconnect();
        if (tries === 2 || isOverQuota(error)) {
          throw error;
        }
      }
    }
  }

  // Resolves to a map from each stored path to its stamp and contents.
  async function readStore(connection) {
    const transaction = connection.transaction(TABLES);
    const [paths, storedStamps, contents] = await Promise.all([
      transaction.objectStore('stamps').getAllKeys(),
      transaction.objectStore('stamps').getAll(),
      transaction.objectStore('contents').getAll(),
    ].map(answerTo));
    return new Map(paths.map((path, i) => [path, {stamp: storedStamps[i], bytes: contents[i]}]));
  }

  // Makes memory match the stored files, dropping changes that have not reached them.
  function place(files) {
    const storedStamps = new Map([...files].map(([path, file]) => [path, file.stamp]));
    for (const path of new Set([...stamps.keys(), ...changedPaths, ...files.keys()])) {
      if (!changedPaths.has(path) && storedStamps.get(path) === stamps.get(path)) {
        continue;
      }
      // WasmFS would add to the end of a file that is there.
      if (exists(path)) {
        FS.unlink(path);
      }
      if (files.has(path)) {
        FS.mkdirTree(PATH.dirname(path));
        FS.writeFile(path, files.get(path).bytes, {canOwn: true});
      }
    }
    stamps = storedStamps;
    changedPaths.clear();
    state = STORED;
    pause = FIRST_PAUSE_MS;
  }

  function becomeUnavailable(error) {
    if (state !== UNAVAILABLE) {
      err('savekit: ' + error);
    }
    state = UNAVAILABLE;
    // Where there is no IndexedDB at all, as in Node, a timer would only keep the program alive.
    if ('indexedDB' in globalThis) {
      clearTimeout(retryTimer);
      retryTimer = setTimeout(workSoon, pause);
      pause = Math.min(2 * pause, LONGEST_PAUSE_MS);
    }
  }

  // Undoes every change that the store lacks, and fails the tickets that wait for one.
  async function restore(outcome) {
    try {
      place(await withConnection(readStore));
    } catch (error) {
      becomeUnavailable(error);
    }
    waitingTickets.splice(0).forEach((ticket) => outcomes.set(ticket, outcome));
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
    const tickets = [];
    const paths = new Set();
    let outcome;
    try {
      outcome = await withConnection((connection) => {
        // A second try takes along what the game has changed since the first.
        tickets.push(...waitingTickets.splice(0));
        changedPaths.forEach((path) => paths.add(path));
        changedPaths.clear();
        return commit(connection, paths);
      });
    } catch (error) {
      outcome = isOverQuota(error) ? OVER_QUOTA : UNAVAILABLE;
    }
    if (outcome !== STORED) {
      paths.forEach((path) => changedPaths.add(path));
      // What the game changes meanwhile builds on the lost changes, and goes with them.
      await restore(outcome);
    }
    tickets.forEach((ticket) => outcomes.set(ticket, outcome));
  }

  // Starts only when the game has returned to the browser, so never inside one of its calls.
  function workSoon() {
    if (!working) {
      working = true;
      Promise.resolve().then(async () => {
        if (state === UNAVAILABLE) {
          await restore(UNAVAILABLE);
        }
        while (state === STORED && (changedPaths.size || waitingTickets.length)) {
          await flushOnce();
        }
        working = false;
      });
    }
  }

  function placeFirstReading() {
    // Emscripten 3.1.6's optimizer would drop `const {files, error} = ...` as unused.
    const files = firstReading.files, error = firstReading.error;
    firstReading = null;
    if (!files) {
      becomeUnavailable(error);
      return;
    }
    try {
      place(files);
    } catch (placingError) {
      becomeUnavailable(placingError);
    }
  }

  return {
    // Holds main() back until the store has been read, or has failed.
    start() {
      if (typeof ENVIRONMENT_IS_PTHREAD != 'undefined' && ENVIRONMENT_IS_PTHREAD) {
        return;
      }
      addRunDependency('savekit');
      withConnection(readStore).then((files) => ({files}), (error) => ({error})).then((reading) => {
        firstReading = reading;
        removeRunDependency('savekit');
      });
    },
    state() {
      if (firstReading) {
        placeFirstReading();
      } else if (state === UNAVAILABLE) {
        workSoon();
      }
      return state;
    },
    changed(path) {
      changedPaths.add(PATH.normalize(path[0] === '/' ? path : FS.cwd() + '/' + path));
      workSoon();
    },
    ticket() {
      waitingTickets.push(++lastTicket);
      workSoon();
      return lastTicket;
    },
    outcome(ticket) {
      const outcome = outcomes.has(ticket) ? outcomes.get(ticket) : UNDER_WAY;
      outcomes.delete(ticket);
      return outcome;
    },
  };
})();
