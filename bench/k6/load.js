// What the scripts share. LOAD is JSON: count, jobs, urls, headers, selector and expected.
export const load = JSON.parse(__ENV.LOAD);

export const options = {
  scenarios: {
    load: { executor: 'shared-iterations', vus: load.jobs, iterations: load.count, maxDuration: '1h' },
  },
  thresholds: { checks: ['rate==1'] },
  // Tags cost time for each sample, and the url tag a time series for each URL.
  systemTags: [],
};

export const params = { headers: load.headers };
