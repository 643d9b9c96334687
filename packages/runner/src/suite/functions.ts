export * from '../contract-functions.ts'
