// The package's index also pulls in Node's `path`, so the page imports the browser bundle itself.
declare module "swagger-ui-dist/swagger-ui-bundle.js" {
  export { SwaggerUIBundle as default } from "swagger-ui-dist";
}
