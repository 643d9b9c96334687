export {
  isWarm,
  loadAccount,
  raiseFlags,
  setSlot,
  transfer,
  unloadSlot,
  useCode,
  visibleAccount,
  visibleSlot,
  warmAccount,
  warmSlot,
} from './access'
export { addEntry, joinSince, loadJournal, pinJournal, revertTo } from './journal'
export {
  add,
  localAccount,
  recordIn,
  slotOf,
  transientSlotOf,
  truncate,
} from './table'
export { edit, overwrite, undoTo } from './undo-log'
export { beginIsolation, cool, endIsolation, unloadAll } from './working-set'
