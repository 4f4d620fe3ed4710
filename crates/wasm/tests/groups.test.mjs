// Groups, with and without consolidated metadata.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { HttpStore, ZarrArray, ZarrGroup, open } from "zcodecs";
import { serve } from "../scripts/serve.mjs";
import { ARRAYS, RAMP, folderStore, plain } from "./support.mjs";

const server = await serve(ARRAYS);
after(server.close);
const ODD_NAME = "50% #é?";

for (const name of ["group-v2", "group-v3", "group-v2-consolidated", "group-v3-consolidated"]) {
  test(`${name} has its children, attributes and dimension names`, async () => {
    const isConsolidated = name.endsWith("consolidated");
    const root = await ZarrGroup.open(new HttpStore(`${server.url}/data/${name}/`));
    assert.equal(root.attributes.title, "<img src=x onerror=alert(1)>");
    assert.match(root.attributesJson, /9223372036854775809/);

    server.log.length = 0;
    const [air, more] = [await root.open("air"), await root.open("/more/")];
    const odd = await more.open(ODD_NAME);
    assert.equal(server.log.length === 0, isConsolidated);
    const children = [
      { name: "air", nodeType: "array" },
      { name: "more", nodeType: "group" },
    ];
    assert.deepEqual(root.children, isConsolidated ? children : null);
    assert.deepEqual(more.children, isConsolidated ? [{ name: ODD_NAME, nodeType: "array" }] : null);
    assert.deepEqual([more.nodeType, more.zarrFormat, more.attributes], ["group", Number(name[7]), { level: 1 }]);

    for (const array of [air, await ZarrArray.open(folderStore(`${name}/air`))]) {
      assert.deepEqual(array.metadata.shape, array.shape);
      assert.deepEqual(array.dimensionNames, ["z", "y", "x"]);
      assert.deepEqual([array.attributes.units, array.attributes.missing_value], ["K", "NaN"]);
      assert.deepEqual(plain((await array.read()).data), RAMP);
    }
    assert.deepEqual(plain((await odd.read()).data), [0, 1, 2]);
    assert.deepEqual((await root.open(`more/${ODD_NAME}`)).shape, [3]);
    await assert.rejects(root.open("more/sea"), /^ZcodecsError: more\/sea: found neither/);
    await assert.rejects(more.open("../air"), { kind: "Usage" });
  });
}

test("the wrong kind of node, and damaged documents, are named", async () => {
  await assert.rejects(ZarrArray.open(folderStore("group-v2")), /use ZarrGroup.open/);
  await assert.rejects(ZarrGroup.open(folderStore("sparse")), /use ZarrArray.open/);
  assert.equal((await open(folderStore("sparse"))).nodeType, "array");
  const { get } = folderStore("group-v2-consolidated");
  const damaged = (name) => open({ get: (key) => get(key)?.subarray(0, key === name ? 20 : undefined) });
  await assert.rejects(damaged("/.zattrs"), /\.zattrs: /);
  await assert.rejects(damaged("/.zmetadata"), /the consolidated metadata: /);
});
