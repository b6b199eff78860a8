// Print, for each glTF or GLB file named, the codes and places of its errors and warnings.
const fs = require("fs");
const path = require("path");
const validator = require("gltf-validator");

// Copied, because the validator misreads a Buffer that is a slice of Node's pool.
const read = (file) => new Uint8Array(fs.readFileSync(file));

async function complaints(file) {
  const beside = async (uri) => read(path.join(path.dirname(file), decodeURIComponent(uri)));
  const report = await validator.validateBytes(read(file), { externalResourceFunction: beside });
  return report.issues.messages.filter((each) => each.severity < 2).map((each) => `${each.code} ${each.pointer}`);
}

Promise.all(process.argv.slice(2).map(complaints)).then((all) => console.log(JSON.stringify(all)));
