import { channel } from 'node:diagnostics_channel'

/** Tells the launcher, which is bundled apart, that tests have been run and reported. */
export const testsRan = channel('cheatvm:testsRan')
