import "swagger-ui-dist/swagger-ui.css";
import SwaggerUI from "swagger-ui-dist/swagger-ui-bundle.js";

// The default validator is a service on another origin.
SwaggerUI({ url: "/openapi.json", dom_id: "#root", validatorUrl: null, deepLinking: true });
