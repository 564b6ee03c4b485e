declare module "pgpass/lib/helper.js" {
  export function getPassword(
    login: { host: string; port: number; database: string; user: string },
    file: NodeJS.ReadableStream,
    done: (password: string | undefined) => void,
  ): void;
}
