import { channel } from 'node:diagnostics_channel'

/**
 * Tells the launcher, which is bundled apart, that tests have been run and reported. The message has
 * a bit for each kind of test among them.
 */
export const testsRan = channel('cheatvm:testsRan')
