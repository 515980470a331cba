import { StrictMode } from 'react'
import { createRoot } from 'react-dom/client'
import { App } from './app.jsx'
import { probe } from './probe.js'

const root = createRoot(document.getElementById('root'))

window.probe = probe
probe.render = (props) =>
  root.render(
    <StrictMode>
      <App {...props} />
    </StrictMode>,
  )
probe.render({})
