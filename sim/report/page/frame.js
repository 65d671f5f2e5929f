// @ts-check
// Runs first in porcupine's frame. Porcupine sizes its boxes by measuring text as it loads, and all text
// measures zero if the frame's process starts before the report has told it its size.
(() => {
  const laidOut = () => document.documentElement.getBoundingClientRect().width > 0
  if (laidOut()) return
  // A frame that is out of sight gets no resize events.
  const waiting = setInterval(() => {
    if (!laidOut()) return
    clearInterval(waiting)
    location.reload()
  }, 30)
})()
