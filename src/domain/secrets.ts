export { withoutPasswords } from './secrets/secrets.js';
