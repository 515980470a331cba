export { folderFiles } from './folder-files.js'
