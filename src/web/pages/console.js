// Every page works without this. It shows an upload's progress, and keeps a job's up to date.
"use strict";

function parsePage(html) {
  return new DOMParser().parseFromString(html, "text/html");
}

function sendWithProgress(form) {
  const bar = form.querySelector("progress");
  const notice = form.querySelector("[role=alert]");
  const button = form.querySelector("button");
  function show(problem) {
    notice.textContent = problem;
    notice.hidden = !problem;
    bar.hidden = Boolean(problem);
    button.disabled = !problem;
  }

  const size = [...form.elements.file.files].reduce((sum, file) => sum + file.size, 0);
  if (size > Number(form.dataset.limit)) {
    show(form.dataset.tooLarge);
    return;
  }
  const request = new XMLHttpRequest();
  request.upload.onprogress = (event) => { bar.value = event.loaded / event.total; };
  request.onerror = () => show("The upload was cut off. Nothing changed; try again.");
  request.onload = () => {
    if (request.status === 200) {
      location.assign(request.responseURL);
    } else {
      const problem = parsePage(request.responseText).getElementById("problem");
      show(problem ? problem.textContent : `The upload was refused (${request.status}).`);
    }
  };
  request.open("POST", form.action);
  request.send(new FormData(form));
  show("");
}

// The server holds each request for a moment, and answers at once when the job is done.
async function followProgress(shown) {
  try {
    const reply = await fetch(location.href, { redirect: "manual" });
    const latest = parsePage(await reply.text()).getElementById("progress");
    if (!latest) {
      location.reload();
      return;
    }
    if (latest.innerHTML !== shown.innerHTML) {
      shown.replaceChildren(...latest.childNodes);
    }
    setTimeout(followProgress, 100, shown);
  } catch {
    setTimeout(followProgress, 3000, shown);
  }
}

document.getElementById("upload")?.addEventListener("submit", (event) => {
  event.preventDefault();
  sendWithProgress(event.target);
});

const progress = document.getElementById("progress");
if (progress) {
  followProgress(progress);
}

for (const link of document.querySelectorAll(".top nav a")) {
  if (location.pathname.startsWith(link.pathname)) {
    link.setAttribute("aria-current", "page");
  }
}
