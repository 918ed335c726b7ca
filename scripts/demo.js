// `npm run demo`. The bootstrap and the demo share this process, so a signal from npm reaches whichever is running.
import './bootstrap.js';

process.argv.splice(2, 0, 'demo');
await import('../dist/cli/main.js');
