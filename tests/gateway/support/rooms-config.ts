// Troupe's config on the rooms' gateway: `switching` and `turns` go here.
export const TROUPE = {};
