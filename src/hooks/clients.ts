import { wordOf } from '../domain/fields.js';

export const CLIENTS = ['claude'] as const;
export type Client = (typeof CLIENTS)[number];

export const clientName = wordOf(CLIENTS);
