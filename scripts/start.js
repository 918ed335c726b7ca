// `npm start`. The bootstrap and `watchbill up` share this process, so a signal from npm reaches whichever is running.
import './bootstrap.js';

process.argv.splice(2, 0, 'up');
await import('../dist/cli/main.js');
