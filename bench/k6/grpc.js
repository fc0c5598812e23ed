import { check } from "k6";
import grpc from "k6/net/grpc";

const load = JSON.parse(__ENV.LOAD);
const client = new grpc.Client();
client.load([load.folder], "etcd.proto");

export const options = {
  vus: load.jobs,
  iterations: load.count,
  thresholds: { checks: ["rate==1"] },
};

let connected = false;

export default function () {
  if (!connected) client.connect(load.address);
  connected = true;
  const response = client.invoke("etcdserverpb.KV/Range", { key: "aw==" });
  check(response, {
    right: (it) => it.status === grpc.StatusOK && Number(it.message.count) === load.found,
  });
}
