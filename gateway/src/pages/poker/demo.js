export const DEMO_HANDS = [];
